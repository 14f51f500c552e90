// HiveQL for CodeMirror's StreamLanguage. Each token is named for a tag that JupyterLab's themes give a colour.

import { FUNCTIONS, KEYWORDS, TYPES } from "./words.js";

// In these, /* is part of a path, and a quote that does not close on its line is plain text.
const COMMANDS = new Set(["set", "reset", "dfs", "add", "source"]);
const NUMBER = /^(?:\d+[ysl]|\d+(?:\.\d*)?(?:e[+-]?\d+)?(?:bd|d)?)(?!\w)/i;
const VARIABLE = /^\$\{[^}$ ]+\}/;

// What may run over several lines, by its opening: its tag, and the rest of it up to its end.
const SPANS = {
  "'": { tag: "string", rest: /^(?:\\.|[^'\\])*'/ },
  '"': { tag: "string", rest: /^(?:\\.|[^"\\])*"/ },
  "`": { tag: "string.special", rest: /^[^`]*`/ },
  "/*": { tag: "comment", rest: /^.*?\*\// },
  "/*+": { tag: "meta", rest: /^.*?\*\// },
};

export const tokenizer = {
  name: "hiveql",
  languageData: { commentTokens: { line: "--" }, closeBrackets: { brackets: ["(", "[", "{", "'", '"', "`"] } },

  // `statement` is null between statements, and then "sql" or "command". `magic` is set on the line of a %hive.
  startState: () => ({ span: null, statement: null, magic: false }),

  token(stream, state) {
    if (stream.sol() && state.magic) Object.assign(state, { span: null, statement: null, magic: false });
    if (state.span) return restOfSpan(stream, state);
    if (stream.eatSpace()) return null;
    if (stream.match(VARIABLE)) return "variableName.special";
    return lineStart(stream, state) ?? (state.statement === "command" ? inCommand : inSql)(stream, state);
  },
};

function restOfSpan(stream, state) {
  const { tag, rest } = SPANS[state.span];
  if (stream.match(rest)) state.span = null;
  else stream.skipToEnd();
  return tag;
}

/** Magics and their options, shell commands, and Python's comments above a magic. */
function lineStart(stream, state) {
  if (stream.column() === stream.indentation() && stream.match(/^%%?hive\b/)) {
    Object.assign(state, { statement: null, magic: true });
    return "meta";
  }
  if (state.statement) return null;
  if (state.magic && stream.match(/^(?:--?[a-z]+(?:[ =]+(?!-|select\b|with\b)\S+)?|\w+\s*<<)/i)) return "meta";
  if (stream.match(/^(?:%.*|![^;]*)/)) return "meta";
  return stream.match(/^#.*/) ? "comment" : null;
}

function inCommand(stream, state) {
  if (stream.match(/^--\s.*/)) return "comment";
  if (stream.match(/^(?:'[^']*'|"[^"]*")/)) return "string";
  if (stream.eat(";")) state.statement = null;
  else stream.match(/^(?:\\;|\w+|.)/);
  return null;
}

function inSql(stream, state) {
  if (stream.match(/^--.*/)) return "comment";
  if (stream.match(/^(?:['"`]|\/\*\+?)/)) {
    state.span = stream.current();
    return restOfSpan(stream, state);
  }
  const isFirst = !state.statement;
  state.statement = "sql";
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^\w+/)) {
    const word = stream.current().toLowerCase();
    if (!(isFirst && COMMANDS.has(word))) return tagOfWord(word, stream);
    state.statement = "command";
    return "keyword";
  }
  if (stream.eat(/[-+*/%<>=!&|^~]/)) return "operator";
  if (stream.next() === ";") state.statement = null;
  return null;
}

function tagOfWord(word, stream) {
  if (stream.string[stream.start - 1] === ".") return null; // A column, even if it is named `date`.
  if (TYPES.has(word)) return "variableName.standard";
  if (KEYWORDS.has(word)) return "keyword";
  return FUNCTIONS.has(word) && stream.match(/^\s*\(/, false) ? "variableName.definition" : null;
}
