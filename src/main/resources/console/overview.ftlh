<#import "layout.ftlh" as ui>
<#macro bar line><#local x = 0>
  <svg class="bar" viewBox="0 0 ${[line.rows, 1]?max?c} 1" preserveAspectRatio="none" aria-hidden="true">
    <#list line.shares as share><rect class="${ui.tone(share.state.word())}" x="${x?c}" width="${share.rows?c}" height="1"/><#local x += share.rows></#list>
  </svg>
</#macro>
<@ui.page live=true>
<#if status.runUnderWay??>
<section class="notice running" id="next">
  <h2><a href="${root}runs/${status.runUnderWay.run?c}">Run ${status.runUnderWay.run}</a> is under way</h2>
  <p><code>layover ${status.runUnderWay.command}</code></p>
</section>
<#elseif !tables?has_content>
<section class="notice" id="next"><h2>Nothing is staged yet</h2><p>Read the source with <code>layover backup</code>. This page follows it.</p></section>
<#else>
<section class="notice ${status.states.allDone?then('good', '')}" id="next">
  <h2>What to do next</h2>
  <#if status.unfinishedBackup?has_content><p>A backup of ${status.unfinishedBackup?join(", ")} was interrupted. Resume it with: layover backup</p></#if>
  <#list status.states.next as line><p>${line}</p></#list>
</section>
</#if>
<#if tables?has_content>
<dl class="figures">
  <div><dt>Rows</dt><dd>${total.rows}</dd></div>
  <#list total.shares as share><div><dt><span class="dot ${ui.tone(share.state.word())}"></span>${share.state.word()?cap_first}</dt><dd>${share.rows}</dd></div></#list>
</dl>
<#if status.unsettled != 0><p class="quiet">The results of ${ui.plural(status.unsettled, "row")} are still on their way to staging.</p></#if>
<table>
  <thead><tr><th>Table</th><th class="progress">By state</th><th class="number">Rows</th><#list total.shares as share><th class="number">${share.state.word()?cap_first}</th></#list></tr></thead>
  <tbody>
  <#list tables as table>
  <tr data-table="${table.table}">
    <th scope="row">${table.table}</th><td><@bar table/></td><td class="number">${table.rows}</td>
    <#list table.shares as share><#assign rows = share.rows>
    <td class="number"><#if rows == 0><span class="quiet">0</span><#elseif share.state.needsAttention()><a href="${root}errors?table=${table.table?url}">${rows}</a><#else>${rows}</#if></td>
    </#list>
  </tr>
  </#list>
  </tbody>
</table>
</#if>
</@ui.page>
