// Asking a notebook's kernel. `hive_magics/panel.py` answers.
//
// A question is an expression in a silent request, which leaves no output, history or variable, and waits its turn
// behind the cells. A comm would not wait: JupyterLab may send it to another thread, beside a running statement.

const IS_LOADED = "'HiveMagics' in get_ipython().magics_manager.registry";

/** The answer, or else `{ message }`, which says why there is none. */
export async function ask(kernel, question, argument) {
  const { implementation, language_info: language } = await kernel.info;
  if (implementation !== "hiveql-notebook" && language.name !== "python") {
    return { message: "Choose a HiveQL kernel or a Python kernel to see its tables." };
  }
  const literal = JSON.stringify(JSON.stringify(argument)); // JSON's strings are Python's too.
  const call = `__import__('hive_magics.panel').panel.answer(get_ipython(), '${question}', ${literal})`;
  const { content } = await kernel.requestExecute({
    code: "",
    silent: true,
    store_history: false,
    stop_on_error: false,
    user_expressions: { answer: `${call} if ${IS_LOADED} else None` },
  }).done;
  // When a cell fails, the kernel drops every request that waits behind it.
  if (content.status.startsWith("abort")) return ask(kernel, question, argument);
  const answer = content.user_expressions?.answer ?? content;
  if (answer.status !== "ok") return { message: `The kernel could not answer. ${answer.ename}: ${answer.evalue}` };
  return (
    answer.data?.["application/json"] ?? {
      message: "To see tables, run this in a cell:",
      code: "%load_ext hive_kernel",
    }
  );
}
