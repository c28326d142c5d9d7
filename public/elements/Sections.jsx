// The sections of a deep report while it is written, drawn by public/desk/deep.js.
export default function Sections() {
  return <div ref={(place) => place && window.groundwireDesk.then((desk) => desk.mountSections(place, props))} />;
}
