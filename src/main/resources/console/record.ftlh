<#import "layout.ftlh" as ui>
<#macro pairs heading values>
  <#list values>
  <section><h3>${heading}</h3><table><tbody><#items as name, text><tr><th scope="row">${name}</th><td><@ui.value text!false/></td></tr></#items></tbody></table></section>
  </#list>
</#macro>
<#macro related heading groups>
  <#list groups>
  <section><h3>${heading}</h3><#items as group>
    <p>${ui.plural(group.rows, "row")} of <b>${group.table}</b>, by ${group.by}</p>
    <ul><#list group.first as other><li><@ui.rowLink group.table other.rowId>${other.key!"row ${other.rowId?c}"}</@ui.rowLink> <@ui.badge other.state/></li></#list></ul>
  </#items></section>
  </#list>
</#macro>
<@ui.page>
<form action="${root}record">
  <label>Table <select name="table"><#list tables as name><option<#if name == table> selected</#if>>${name}</option></#list></select></label>
  <label>Source key, result id or reference code <input name="key" value="${key}" required></label>
  <button>Find</button>
</form>
<#if problem?has_content><section class="notice bad" role="alert"><p class="value">${problem}</p></section>
<#elseif !rows?has_content><p class="quiet">Follow one record from the source to the destination. Put commas between the parts of a key, or write <code>#12</code> for a <code>row_id</code>.</p></#if>
<#list rows as row><#assign trace = row.trace>
<h2>Row ${trace.rowId?c} of ${trace.table} <@ui.badge trace.state/></h2>
<table class="fields">
  <thead><tr><th>Column</th><th>As backed up</th><th>Staged</th></tr></thead>
  <tbody>
  <#list row.fields as field>
  <tr><th scope="row">${field.name}</th><td><@ui.value field.original!false/></td><td<#if field.isEdited()> class="edited"</#if>><@ui.value field.staged!false/><#if field.isEdited()> <span class="badge">changed</span></#if></td></tr>
  </#list>
  </tbody>
</table>
<div class="columns"><@pairs "Last sent" trace.sent/><@pairs "In the destination" row.result/></div>
<div class="columns"><@related "Parents" trace.parents/><@related "Children and files" trace.children/></div>
<#list trace.log><h3>Log</h3><pre><#items as line>${line}
</#items></pre></#list>
</#list>
</@ui.page>
