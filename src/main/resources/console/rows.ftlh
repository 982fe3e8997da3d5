<#import "layout.ftlh" as ui>
<#if !tables?has_content><@ui.page><@ui.nothingStaged/></@ui.page><#else>
<@ui.page wide=true script="rows.js" styles=["tabulator-tables/dist/css/tabulator.min.css", "grid.css"] libraries=["tabulator-tables/dist/js/tabulator.min.js"]>
<div class="toolbar" id="rows" data-table="${table}">
  <@ui.tablePicker "rows"/>
  <label>State <select id="state"><option value="">Any</option><#list states as state><option>${state}</option></#list></select></label>
  <#if isOwner><label class="grow">SQL condition <input id="where" class="code" placeholder="As it would follow WHERE. Press Enter" spellcheck="false"></label></#if>
  <label class="check" id="changed-choice"><input type="checkbox" id="changed"> Differs from the backup</label>
  <span class="quiet" id="as-backed-up" hidden>The project has sensitive columns, so values are shown as they were backed up.</span>
  <button type="button" id="clear">Clear filters</button>
</div>
<#if isOwner>
<div class="toolbar" role="group" aria-label="Selected rows">
  <span id="selection" class="quiet"></span>
  <#list {"set": "Set a value", "exclude": "Exclude", "include": "Take back", "park": "Park", "unpark": "Unpark", "group": "Group", "merge": "Merge", "retry": "Retry"} as action, name><button type="button" class="small" data-action="${action}">${name}</button></#list>
</div>
</#if>
<button type="button" class="skip" id="to-rows">Skip to the rows</button>
<div id="problem"></div>
<div id="grid" class="fill"><p class="loading">Reading the rows…</p></div>
<div class="toolbar">
  <button type="button" class="small" id="previous">Previous</button><button type="button" class="small" id="next">Next</button>
  <span id="position" role="status"></span>
  <span class="quiet hint">Enter opens a cell, Shift selects, Esc leaves the grid. Filter by a text, <code>= x</code>, <code>&gt; 5</code>, <code>null</code> or <code>not null</code>, and Enter.</span>
</div>
</@ui.page>
</#if>
