// Shows widgets in the place of their still while the kernel that made them runs. See live.py and styles/live.css.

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

export default () => {
  const life = new AbortController();
  return {
    initialize({ model }) {
      const end = () => life.abort();
      model.on("comm_live_update", end);
      model.on("comm:close", end);
      // Only JupyterLab and Notebook have these. They tell a widget of a restart, but not of a shutdown or a crash.
      const { kernel, context } = model.widget_manager ?? {};
      const listen = (signal, slot) => {
        signal?.connect(slot);
        life.signal.addEventListener("abort", () => signal?.disconnect(slot));
      };
      listen(kernel?.disposed, end);
      listen(kernel?.statusChanged, (_, status) => ENDINGS.includes(status) && end());
      listen(kernel?.iopubMessage, (_, { header, content }) => {
        const isOurs = content.transient?.display_id?.startsWith(model.get("identity"));
        if (isOurs && header.msg_type === "update_display_data" && context) applyUpdate(context.model, content);
      });
      return end;
    },

    render({ model, el }) {
      // Widgets that come from a notebook's saved state have never had a kernel.
      if (life.signal.aborted || el.classList.contains("jupyter-widgets-disconnected")) return;
      const textContent = `.hq-still.${model.get("identity")} { display: none; }`;
      const hiding = Object.assign(document.createElement("style"), { className: "hq-alive", textContent });
      el.append(hiding);
      life.signal.addEventListener("abort", () => hiding.remove());
    },
  };
};
