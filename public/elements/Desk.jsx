// An answer, drawn by public/desk/ from `props`, which agent/frontends/chat/desk_view.py makes.
// Chainlit builds its elements anew whenever the chat changes, so the desk lives outside React and is only put in place here.
export default function Desk() {
  return <div ref={(place) => place && window.groundwireDesk.then((desk) => desk.mount(place, props))} />;
}
