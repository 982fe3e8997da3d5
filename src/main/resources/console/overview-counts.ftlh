<#import "layout.ftlh" as ui>
<#macro bar line><#local x = 0>
  <svg class="bar" viewBox="0 0 ${[line.rows, 1]?max?c} 1" preserveAspectRatio="none" aria-hidden="true">
    <#list line.shares as share><rect class="${ui.tone(share.state.word())}" x="${x?c}" width="${share.rows?c}" height="1"/><#local x += share.rows></#list>
  </svg>
</#macro>
<#if !status.running && !tables?has_content><@ui.nothingStaged/>
<#elseif !status.running>
<section class="notice ${status.states.allDone?then('good', '')}" id="next">
  <h2>What to do next</h2>
  <#if status.unfinishedBackup?has_content><div class="step"><p>A backup of ${status.unfinishedBackup?join(", ")} was interrupted.</p><@ui.start ["backup"]>Resume it</@ui.start></div></#if>
  <#assign isUnsent = isOwner && !status.states.allDone && !total.shares?filter(share -> ["created", "matched", "failed"]?seq_contains(share.state.word()))?has_content>
  <#if isUnsent><div class="step"><p>Nothing has been sent yet. See where each column goes, and find what would fail.</p><a class="button" href="${root}mapping">Mapping</a><@ui.start ["check"] "primary">Check</@ui.start></div></#if>
  <#list advice as line>
  <div class="step"><p>${line.text}</p>
    <#list line.commands as words>
    <#if words[0] == "errors" || words[0] == "conflicts"><a class="button" href="${root}errors">See the ${words[0]}</a>
    <#elseif words[0] == "sql"><a class="button" href="${root}rows">See the rows</a>
    <#else><@ui.start words=words class=(line?is_first && !isUnsent)?then("primary", "")>${words?join(" ")?cap_first}</@ui.start></#if>
    </#list>
  </div>
  </#list>
  <#if status.states.allDone && isOwner><div class="step"><p>Read the destination back, and write the report for the client.</p><@ui.start ["verify", "--source"] "primary">Verify</@ui.start><@ui.start ["report"]>Report</@ui.start></div></#if>
</section>
</#if>
<#if tables?has_content>
<dl class="figures">
  <div><dt>Rows in ${ui.plural(tables?size, "table")}</dt><dd>${total.rows}</dd></div>
  <#list total.shares as share><div><dt><span class="dot ${ui.tone(share.state.word())}"></span>${share.state.word()?cap_first}</dt><dd>${share.rows}</dd></div></#list>
</dl>
<p class="quiet during-run">These counts are taken seldom during a run, so as not to slow it.</p>
<#if status.unsettled != 0><p class="quiet">The results of ${ui.plural(status.unsettled, "row")} are still on their way to staging.</p></#if>
<#if isMany><div class="toolbar"><@ui.finder "tables"/><span class="quiet hint">Tables with rows that need attention come first.</span></div></#if>
<div class="scroller" tabindex="0" role="region" aria-label="Tables by state" data-found="tables">
<table>
  <thead><tr><th>Table</th><th class="progress">By state</th><th class="number">Rows</th><#list total.shares as share><th class="number">${share.state.word()?cap_first}</th></#list></tr></thead>
  <tbody>
  <#list tables as line>
  <tr data-name="${line.table}">
    <th scope="row"><a href="${root}rows?table=${line.table?url}">${line.table}</a></th><td><@bar line/></td><td class="number">${line.rows}</td>
    <#list line.shares as share>
    <td class="number"><#if share.rows == 0><span class="quiet">0</span><#elseif share.state.needsAttention()><a class="toned ${ui.tone(share.state.word())}" href="${root}errors?table=${line.table?url}">${share.rows}</a><#else><a class="plain" href="${ui.rowsAt(line.table, '.row state', share.state.word())}">${share.rows}</a></#if></td>
    </#list>
  </tr>
  </#list>
  </tbody>
</table>
</div>
</#if>
