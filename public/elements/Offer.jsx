// One click that the chat offers under a message. `props.sent` goes to `Conversation.act`.
export default function Offer() {
  return (
    <div className="gw-actions">
      <button type="button" className="gw-button" onClick={(event) => event.detail < 2 && window.postMessage(props.sent, location.origin)}>
        {props.label}
      </button>
    </div>
  );
}
