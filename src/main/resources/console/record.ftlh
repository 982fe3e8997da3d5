<#import "layout.ftlh" as ui>
<@ui.page>
<#if !tables?has_content><@ui.nothingStaged/><#else>
<form action="${root}record" class="toolbar">
  <label>Table <select name="table"><#list tables?sort_by("table") as each><option<#if each.table == table> selected</#if>>${each.table}</option></#list></select></label>
  <label class="grow">Source key, result id or reference code <input name="key" value="${key}" required></label>
  <button class="primary">Find</button>
</form>
<#if problem?has_content><@ui.problem problem/>
<#elseif !rows?has_content><p class="quiet">Follow one record from the source to the destination. Put commas between the parts of a key, or write <code>#12</code> for a <code>row_id</code>. In the <a href="${root}rows?table=${table?url}">grid</a>, a row's number leads here.</p></#if>
</#if>
<#list rows as row><#assign trace = row.trace>
<div class="heading section">
  <h2>Row ${trace.rowId?c} of ${trace.table} <@ui.badge trace.state/></h2>
  <span class="toolbar"><#if row.fields?size gt 30><@ui.finder "fields"/></#if><a class="button" href="${ui.rowsAt(trace.table, '.row_id', trace.rowId?c)}">Open in the grid</a></span>
</div>
<#list trace.log><@ui.log "Log of row ${trace.rowId?c}"><#items as line>${line}
</#items></@ui.log></#list>
<div class="scroller" tabindex="0" role="region" aria-label="Values of row ${trace.rowId?c}" data-found="fields">
<table class="fields">
  <thead><tr><th>Column</th><th>As backed up</th><th>Staged</th></tr></thead>
  <tbody>
  <#list row.fields as field>
  <tr data-name="${field.name}"><th scope="row">${field.name}</th><td><@ui.value field.original!false/></td><td<#if field.isEdited()> class="edited"</#if>><@ui.value field.staged!false/><#if field.isEdited()> <span class="badge edited">changed</span></#if></td></tr>
  </#list>
  </tbody>
</table>
</div>
<@ui.pairs "In the destination" row.result/>
<@ui.part path="record/relatives?table=${trace.table?url}&row=${trace.rowId?c}" loading="Looking for what was sent, and for its parents, children and files…"/>
</#list>
</@ui.page>
