// Delays that a test begins and ends, in the place of a slow machine or network. It runs before each page's own scripts.
{
  // What a page starts with is kept through a reload.
  const isHeld = (what) => sessionStorage.getItem(what) !== null;
  const waiting = { scripts: [], messages: [], connections: [] };
  const later = (what, action) => (isHeld(what) ? waiting[what].push(action) : action());
  const sockets = [];

  window.slowness = {
    waiting,
    started: 0, // scripts
    asked: [], // the type of each message
    hold: (what) => sessionStorage.setItem(what, ""),
    release(what) {
      sessionStorage.removeItem(what);
      for (const action of waiting[what].splice(0)) action();
    },
    turn: () => new Promise((start) => later("scripts", start)),
    /** Messages that are on their way are lost with the connection. The next one is held. */
    disconnect() {
      this.hold("connections");
      sessionStorage.removeItem("messages");
      waiting.messages.length = 0;
      for (const socket of sockets.splice(0)) socket.close();
    },
  };

  // anywidget imports each widget's script from a blob.
  const urlOf = URL.createObjectURL;
  URL.createObjectURL = (blob) => {
    const parts = ["await slowness.turn();\n", blob, "\nslowness.started++;"];
    return urlOf(blob.type === "text/javascript" ? new Blob(parts, { type: blob.type }) : blob);
  };

  Object.defineProperty(WebSocket.prototype, "onopen", {
    set(handler) {
      this.addEventListener("open", (event) => later("connections", () => handler(event)));
    },
  });

  // The kernel hears nothing from widgets, as when it runs a long cell and has no thread to spare.
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (message) {
    if (!sockets.includes(this)) sockets.push(this);
    const text = typeof message === "string" ? message : new TextDecoder().decode(message);
    const type = text.match(/"msg_type":"(\w+)"/)?.[1] ?? "";
    window.slowness.asked.push(type);
    if (type.startsWith("comm_")) later("messages", () => send.call(this, message));
    else send.call(this, message);
  };
}
