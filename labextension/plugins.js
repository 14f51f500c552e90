// The two plugins, and all that they take from JupyterLab.

import { languageByMagic, MIME_TYPE } from "./cells.js";
import { Panel } from "./panel.js";
import { tokenizer } from "./tokenizer.js";

const TITLE = "Hive tables";
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="16">
  <path class="jp-icon3 jp-icon-selectable" fill="#616161" fill-rule="evenodd"
    d="M12 1l9.5 5.5v11L12 23l-9.5-5.5v-11zM7 7.5v2h3v-2zm4.5 0v2H17v-2zM7 11v2h3v-2zm4.5 0v2H17v-2zM7 14.5v2h3v-2zm4.5 0v2H17v-2z"/>
</svg>`;

/** `load(name)` gives one of JupyterLab's modules. */
export async function plugins(load) {
  const { LabIcon } = await load("@jupyterlab/ui-components");
  const icon = new LabIcon({ name: "hiveql-notebook:hive", svgstr: ICON });
  return Promise.all([highlighting(load, icon), tables(load, icon)]);
}

async function highlighting(load, icon) {
  const { LanguageSupport, StreamLanguage } = await load("@codemirror/language");
  const state = await load("@codemirror/state");
  const { EditorExtensionRegistry, IEditorExtensionRegistry, IEditorLanguageRegistry } =
    await load("@jupyterlab/codemirror");

  return {
    id: "hiveql-notebook:highlighting",
    description: "Highlights HiveQL in cells and in .hql files.",
    autoStart: true,
    requires: [IEditorLanguageRegistry, IEditorExtensionRegistry],
    async activate(app, languages, extensions) {
      const hiveql = new LanguageSupport(StreamLanguage.define(tokenizer));
      languages.addLanguage({ name: "HiveQL", mime: MIME_TYPE, extensions: ["hql"], support: hiveql });
      app.docRegistry.addFileType({
        name: "hiveql",
        displayName: "HiveQL",
        extensions: [".hql"],
        mimeTypes: [MIME_TYPE],
        icon,
      });
      const python = (await languages.getLanguage("python")).support;
      extensions.addExtension({
        name: "hiveql-notebook:language-by-magic",
        factory: ({ model }) =>
          EditorExtensionRegistry.createImmutableExtension(languageByMagic(model, { hiveql, python }, state)),
      });
    },
  };
}

async function tables(load, icon) {
  const { ILayoutRestorer } = await load("@jupyterlab/application");
  const { ICommandPalette } = await load("@jupyterlab/apputils");
  const { INotebookTracker } = await load("@jupyterlab/notebook");
  const { addIcon, caretRightIcon, refreshIcon, closeIcon, tableRowsIcon } = await load("@jupyterlab/ui-components");
  const { Widget } = await load("@lumino/widgets");
  const icons = { insert: addIcon, caret: caretRightIcon, refresh: refreshIcon, close: closeIcon, rows: tableRowsIcon };

  class SideBarWidget extends Widget {
    constructor(panel) {
      super({ node: panel.node });
      this.panel = panel;
      this.id = "hiveql-tables";
      Object.assign(this.title, { icon, caption: TITLE });
    }
    onAfterShow() {
      this.panel.show();
    }
    onAfterHide() {
      this.panel.hide();
    }
    onActivateRequest() {
      this.panel.focus();
    }
  }

  return {
    id: "hiveql-notebook:tables",
    description: "Shows the databases, tables, columns and partitions of the current notebook.",
    autoStart: true,
    requires: [INotebookTracker],
    optional: [ICommandPalette, ILayoutRestorer],
    activate(app, notebooks, palette, restorer) {
      const style = { rel: "stylesheet", href: new URL("panel.css", import.meta.url) };
      document.head.append(Object.assign(document.createElement("link"), style));

      const panel = new Panel(TITLE, icons, app.shell);
      notebooks.currentChanged.connect((_, notebook) => panel.follow(notebook));
      panel.follow(notebooks.currentWidget);

      const widget = new SideBarWidget(panel);
      app.shell.add(widget, "left", { rank: 250 });
      restorer?.add(widget, widget.id);
      const command = "hiveql-notebook:show-tables";
      app.commands.addCommand(command, { label: "Show Hive Tables", execute: () => app.shell.activateById(widget.id) });
      palette?.addItem({ command, category: "HiveQL" });
    },
  };
}
