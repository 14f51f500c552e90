// A cell whose magic puts it in another language than its notebook's.

export const MIME_TYPE = "text/x-hiveql";

const HIVEQL_MAGIC = /^%%(?:hive|exercise)(?:\s|$)/;
const PYTHON_MAGIC = /^%%python3?$/;
const BLANK_OR_COMMENT = /^(?:$|--|#)/;

/** A CodeMirror extension for one cell's editor. It follows the first line as that is typed. */
export function languageByMagic(model, { hiveql, python }, { Compartment, EditorState, Prec }) {
  const compartment = new Compartment();
  const notebooksOwn = [];

  function languageOf(lines) {
    for (const line of lines) {
      const text = line.trim();
      if (BLANK_OR_COMMENT.test(text)) continue;
      if (HIVEQL_MAGIC.test(text)) return hiveql.language;
      return PYTHON_MAGIC.test(text) ? python.language : notebooksOwn;
    }
    return notebooksOwn;
  }

  return [
    Prec.highest(compartment.of(languageOf(model.sharedModel.getSource().split("\n")))),
    EditorState.transactionExtender.of((transaction) => {
      if (!transaction.docChanged) return null;
      const wanted = languageOf(transaction.newDoc.iterLines());
      return wanted === compartment.get(transaction.startState) ? null : { effects: compartment.reconfigure(wanted) };
    }),
  ];
}
