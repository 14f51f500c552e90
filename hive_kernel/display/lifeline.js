// Shows widgets in the place of their still while the kernel that made them runs. See lifeline.py and styles/live.css.

// After any of these, the kernel is gone or is another one, which knows nothing of our widgets.
const ENDINGS = ["starting", "restarting", "autorestarting", "terminating", "dead"];

/** A reloaded JupyterLab has forgotten which output an update is for, and would save the still as it was before. */
function applyUpdate(notebook, { data, metadata }) {
  for (const { outputs } of notebook.cells) {
    for (let at = 0; at < (outputs?.length ?? 0); at++) {
      const output = outputs.get(at);
      const isTarget = output.metadata.hiveql?.display_id === metadata.hiveql.display_id;
      if (isTarget && Object.keys({ ...data, ...output.data }).some((type) => output.data[type] !== data[type])) {
        outputs.set(at, { output_type: "display_data", data, metadata });
      }
    }
  }
}

/** Whether the kernel that made a widget runs and can be reached. It fires "change". */
class Link extends EventTarget {
  constructor(model, state) {
    super();
    // Only JupyterLab and Notebook have these. They tell a widget of a restart, but not of a shutdown or a crash.
    const { kernel, context } = model.widget_manager;
    Object.assign(this, { kernel, id: state.model_id, life: new AbortController() });
    this.isConnected = (kernel?.connectionStatus ?? "connected") === "connected";
    const end = () => this.end();
    state.on("comm_live_update comm:close", end);
    this.listen(kernel?.disposed, end);
    this.listen(kernel?.statusChanged, (_, status) => ENDINGS.includes(status) && end());
    this.listen(kernel?.connectionStatusChanged, (_, status) => this.reconnect(status));
    this.listen(kernel?.iopubMessage, (_, { header, content }) => {
      const isOurs = content.transient?.display_id?.startsWith(model.get("identity"));
      if (isOurs && header.msg_type === "update_display_data" && context) applyUpdate(context.model, content);
    });
    // The kernel may have gone before this script started, and a notebook's saved widgets have never had one.
    if (state.comm_live === false || kernel === null || kernel?.hasComm?.(this.id) === false) end();
  }

  get isUp() {
    return this.isConnected && !this.life.signal.aborted;
  }

  listen(signal, slot) {
    signal?.connect(slot);
    this.life.signal.addEventListener("abort", () => signal?.disconnect(slot));
  }

  end() {
    this.life.abort();
    this.dispatchEvent(new Event("change"));
  }

  /** The kernel may have been restarted while it was out of reach, so it is asked whether it knows the widget. */
  async reconnect(status) {
    this.isConnected = false;
    this.dispatchEvent(new Event("change"));
    if (status !== "connected") return;
    const { content } = await this.kernel.requestCommInfo({ target_name: "jupyter.widget" });
    this.isConnected = this.kernel.connectionStatus === "connected" && this.id in (content.comms ?? {});
    this.dispatchEvent(new Event("change"));
  }
}

/** An anywidget. `mount(state, el, on)` draws the view, and hears of changes by `on(event, handler)`. */
function lifeline(mount) {
  let state, inputs, link;

  function isWaiting() {
    return inputs.some((input) => {
      const [name, drawn] = state.get("drawn_from")[input.model_id];
      return JSON.stringify(input.get(name)) !== JSON.stringify(drawn);
    });
  }

  return {
    async initialize({ model }) {
      const find = (id) => model.widget_manager.get_model(id);
      state = await find(model.get("state").replace("IPY_MODEL_", ""));
      inputs = await Promise.all(Object.keys(state.get("drawn_from")).map(find));
      link = new Link(model, state);
      return () => link.end();
    },

    render({ model, el }) {
      const view = new AbortController();
      const on = (event, handler, widget = state) => {
        widget.on(event, handler);
        view.signal.addEventListener("abort", () => widget.off(event, handler));
      };
      mount?.(state, el, on);

      // Only a view that has been drawn takes the place of its still.
      const textContent = `.hq-still.${model.get("identity")} { display: none; }`;
      const hiding = Object.assign(document.createElement("style"), { className: "hq-alive", textContent });
      const refresh = () => {
        el.classList.toggle("hq-waiting", isWaiting());
        if (link.isUp) return hiding.parentNode ?? el.append(hiding);
        hiding.remove();
        // A question that was on its way when the connection broke may never be answered.
        const wasAsking = isWaiting() || el.querySelector("[aria-busy=true]");
        if (wasAsking && !link.life.signal.aborted) link.end();
      };
      for (const widget of new Set([state, ...inputs])) on("change", refresh, widget);
      link.addEventListener("change", refresh, { signal: view.signal });
      refresh();
      return () => view.abort();
    },
  };
}
