<#import "layout.ftlh" as ui>
<@ui.page>
<@ui.part path="live" every=3000><#include "live.ftlh"></@ui.part>
<#-- Counting by state reads every row, so the tables first show as they were read. -->
<@ui.part path="overview/counts" every=3000 scans=true loading="Counting the rows by state…">
<#list tables>
<div class="scroller" tabindex="0" role="region" aria-label="Tables"><table>
  <thead><tr><th>Table</th><th class="number">Rows read</th></tr></thead>
  <tbody><#items as each><tr data-name="${each.table}"><th scope="row"><a href="${root}rows?table=${each.table?url}">${each.table}</a></th><td class="number">${each.read}</td></tr></#items></tbody>
</table></div>
</#list>
</@ui.part>
<@ui.part path="overview/diagram" loading="Laying the tables out…"/>
</@ui.page>
