<#import "layout.ftlh" as ui>
<@ui.page wide=true script="sql.js"
  styles=["codemirror/lib/codemirror.css", "codemirror/addon/hint/show-hint.css", "tabulator-tables/dist/css/tabulator.min.css", "grid.css", "editor.css"]
  libraries=["codemirror/lib/codemirror.js", "codemirror/mode/sql/sql.js", "codemirror/addon/hint/show-hint.js", "codemirror/addon/hint/sql-hint.js", "tabulator-tables/dist/js/tabulator.min.js"]>
<div class="toolbar">
  <button type="button" id="run" class="primary">Run</button>
  <button type="button" id="cancel" disabled>Cancel</button>
  <button type="button" id="export">Export</button>
  <button type="button" id="add">Add to the playbook</button>
  <span class="quiet hint">Ctrl-Enter runs the selection, or everything, in one transaction. Ctrl-Space completes.</span>
  <label class="inline">Recipe <select id="recipe"><#list recipes as recipe><option data-summary="${recipe.summary}" data-variables="${recipe.variables?join(' ')}">${recipe.name}</option></#list></select></label>
  <button type="button" id="insert">Insert</button>
</div>
<div id="editor" data-own-columns="${ownColumns?join(' ')}" data-tables='{<#list tables as each>"${each.table?json_string}":[<#list each.columns as column>"${column?json_string}"<#sep>,</#list>]<#sep>,</#list>}'></div>
<div id="messages" role="status"><p class="quiet"><#if tables?has_content>Query or change the staged rows, as in <code>select * from ${tables[0].table} limit 10</code>. Changes count as edits by hand.<#else>Nothing is staged yet. Start a backup from the <a href="${root}">overview</a>.</#if></p></div>
<div id="grid" class="fill"></div>
</@ui.page>
