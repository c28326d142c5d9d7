// Beneath each answer: its claims with their passages, its downloads, and what it cost.
// Chainlit compiles this in the browser and supplies `props`, from agent/frontends/chat/evidence.py.
import { Calculator, Check, CircleDashed, CircleHelp, Copy, Download, Lightbulb, TriangleAlert, X } from "lucide-react";
import { toast } from "sonner";

const ICONS = {
  supported: Check,
  derived: Calculator,
  analysis: Lightbulb,
  weak: CircleDashed,
  unchecked: CircleHelp,
  unsupported: TriangleAlert,
  contradicted: X,
};

// Chainlit builds this element anew whenever the chat changes, so its state is kept outside it.
const opened = (window.groundwireOpened ??= new Map());

// Fetched, not followed: a failure becomes a sentence, and a frame's partitioned cookie is sure to be sent.
async function download(event) {
  event.preventDefault();
  try {
    const reply = await fetch(event.currentTarget.href);
    if (!reply.ok) return toast.error((await reply.json()).detail);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await reply.blob());
    link.download = reply.headers.get("Content-Disposition").split('"')[1];
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  } catch {
    toast.error("The download failed. Check your connection, then try again.");
  }
}

async function copy() {
  try {
    await navigator.clipboard.writeText(props.text);
    toast.success("Copied, with its links and flags.");
  } catch {
    toast.error("This browser does not allow copying here. Download the Markdown instead.");
  }
}

function Passage({ passage, source }) {
  return (
    <>
      {passage && (
        <blockquote dir="auto">
          <mark>{passage}</mark>
        </blockquote>
      )}
      {source && (
        <p className="gw-small">
          {source.url ? (
            <a href={source.url} target="_blank" rel="noopener noreferrer">
              {source.title}
            </a>
          ) : (
            <b>{source.title}</b>
          )}
          {source.details.map((detail) => (
            <span key={detail}>
              {" · "}
              <span className="gw-detail">{detail}</span>
            </span>
          ))}
        </p>
      )}
    </>
  );
}

function Claim({ claim }) {
  const Icon = ICONS[claim.verdict];
  return (
    <li className="gw-claim" data-verdict={claim.verdict}>
      <p className="gw-verdict">
        <Icon size={14} aria-hidden /> {claim.label}
      </p>
      <p dir="auto">{claim.text}</p>
      {claim.reason && <p className="gw-small">{claim.reason}</p>}
      <Passage {...claim} />
      {claim.disagreements.map((other, place) => (
        <div key={place} className="gw-disagreement">
          <p className="gw-small">
            <b>Sources disagree:</b> another gives {other.figure}
          </p>
          <Passage {...other} />
        </div>
      ))}
    </li>
  );
}

export default function Evidence() {
  const count = props.claims.length;
  return (
    <div className="gw-below">
      {count > 0 && (
        <details
          className="gw-evidence"
          open={opened.get(props.id) ?? props.open}
          onToggle={(event) => opened.set(props.id, event.target.open)}
        >
          <summary>
            Evidence for {count} {count === 1 ? "claim" : "claims"}
            {props.flagged > 0 && <span className="gw-flag">{props.flagged} flagged</span>}
          </summary>
          <ol>
            {props.claims.map((claim, place) => (
              <Claim key={place} claim={claim} />
            ))}
          </ol>
        </details>
      )}
      {props.downloads.length > 0 && (
        <div className="gw-actions">
          <button type="button" onClick={copy}>
            <Copy size={13} aria-hidden /> Copy
          </button>
          {props.downloads.map(({ label, url }) => (
            <a key={url} href={url} onClick={download} aria-label={`Download ${label}`}>
              <Download size={13} aria-hidden /> {label}
            </a>
          ))}
        </div>
      )}
      <p className="gw-small gw-footer">{props.footer}</p>
    </div>
  );
}
