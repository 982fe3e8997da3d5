<#import "layout.ftlh" as ui>
<#list disputed.conflicts>
<p class="quiet">Choose the side whose values stand. A choice settles every field of its row. To settle many rows at once, use the <a href="${root}command?name=conflicts">conflicts command</a>.</p>
<table class="fields">
  <thead><tr><th>Row and field</th><th>Source</th><th>Staging</th><th>Destination</th></tr></thead>
  <tbody>
  <#items as each>
  <#assign words = ["conflicts", each.table, "--where", "row_id = " + each.rowId?c]>
  <tr>
    <th scope="row"><@ui.rowLink each.table each.rowId>${each.table} row ${each.rowId?c}</@ui.rowLink><br>${each.field}</th>
    <#if each.side == "held">
    <td class="quiet">It has the key of a row that is gone.<p class="actions"><@ui.start words + ["--as", "same"] "small">The same row</@ui.start><@ui.start words + ["--as", "new"] "small">A new row</@ui.start></p></td>
    <td><@ui.value each.staging!false/></td><td><@ui.value each.destination!false/></td>
    <#else>
    <#list {"source": each.source!false, "staging": each.staging!false, "destination": each.destination!false} as side, text>
    <td><@ui.value text/><#if side == "staging" || side == each.side><p class="actions"><@ui.start words + ["--take", side] "small">Take ${side}</@ui.start></p></#if></td>
    </#list>
    </#if>
  </tr>
  </#items>
  </tbody>
</table>
<#if disputed.total gt disputed.conflicts?size><p class="quiet">These are the first of ${ui.plural(disputed.total, "field")} in dispute.</p></#if>
<#else>
<p class="quiet">No field is in dispute any more. Load the page again.</p>
</#list>
