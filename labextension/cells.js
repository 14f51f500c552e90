// The language of a cell, by its magic or else by its notebook; and of a .hql file.

export const MIME_TYPE = "text/x-hiveql";

const HIVEQL_MAGIC = /^%%(?:hive|exercise)(?:\s|$)/;
const PYTHON_MAGIC = /^%%python3?$/;
const BLANK_OR_COMMENT = /^(?:$|--|#)/;

/** A CodeMirror extension for one editor. It follows the first line as that is typed. */
export function languageByMagic(model, { hiveql, python }, { Compartment, EditorState, Prec }) {
  const compartment = new Compartment();
  const unchanged = [];

  function languageOf(lines) {
    // HiveQL is named even where it is the document's own, since JupySQL's extension makes every editor's language Python.
    const documentsOwn = model.mimeType === MIME_TYPE ? hiveql.language : unchanged;
    for (const line of model.type === "code" ? lines : []) {
      const text = line.trim();
      if (BLANK_OR_COMMENT.test(text)) continue;
      if (HIVEQL_MAGIC.test(text)) return hiveql.language;
      return PYTHON_MAGIC.test(text) ? python.language : documentsOwn;
    }
    return documentsOwn;
  }

  return [
    Prec.highest(compartment.of(languageOf(model.sharedModel.getSource().split("\n")))),
    EditorState.transactionExtender.of((transaction) => {
      const wanted = languageOf(transaction.newDoc.iterLines());
      return wanted === compartment.get(transaction.startState) ? null : { effects: compartment.reconfigure(wanted) };
    }),
  ];
}
