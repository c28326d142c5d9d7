// The plan of a deep report, drawn by public/desk/deep.js, which keeps what was typed when Chainlit redraws this.
export default function Plan() {
  return <div ref={(place) => place && window.groundwireDesk.then((desk) => desk.mountPlan(place, props))} />;
}
