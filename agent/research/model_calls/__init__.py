"""Every model call of a run. Private."""

from agent.research.model_calls.calls import USUAL_OUTPUT, ModelCalls, Prompt, evidence_room

__all__ = ["USUAL_OUTPUT", "ModelCalls", "Prompt", "evidence_room"]
