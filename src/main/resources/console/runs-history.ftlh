<#import "layout.ftlh" as ui>
<#list schedules>
<h2>Schedules</h2>
<table>
  <thead><tr><th>Procedure</th><th>When</th><th>Next</th><th>Last</th><#if isOwner><th><span class="unseen">Action</span></th></#if></tr></thead>
  <tbody>
  <#items as each>
  <tr>
    <th scope="row">${each.procedure}</th><td><code>${each.cron}</code> ${each.timeZone}</td>
    <td class="nowrap"><#if each.next??><@ui.time each.next/><#else><span class="badge skipped">paused</span></#if></td>
    <td><#if each.last??><@ui.time each.last/><br><span class="quiet">${each.outcome!}</span><#else><span class="quiet">Never</span></#if></td>
    <#if isOwner><td class="number"><@ui.call "schedules/pause" '{"procedure": "${each.procedure?json_string}", "paused": ${(!each.paused)?c}}' "small">${each.paused?then("Resume", "Pause")}</@ui.call></td></#if>
  </tr>
  </#items>
  </tbody>
</table>
</#list>
<h2>History</h2>
<#list runs?reverse[0..*200]>
<table>
  <thead><tr><th>Run</th><th>Command</th><th>State</th><th>Started</th><th class="number">Seconds</th><th>Rows</th><th>By</th></tr></thead>
  <tbody>
  <#items as run>
  <tr>
    <th scope="row" class="nowrap"><a href="${root}runs/${run.id?c}">Run ${run.id}</a></th><td><code>${run.command?truncate_c(60, "…")}</code></td><td><@ui.badge run.state/></td><td class="nowrap"><@ui.time run.startedAt/></td>
    <td class="number">${(run.seconds?string(",##0.0"))!}</td><td><@ui.counts run.rows/></td><td>${run.by?join(", ")}</td>
  </tr>
  </#items>
  </tbody>
</table>
<#if runs?size gt 200><p class="quiet">These are the last 200. <code>layover runs</code> lists them all.</p></#if>
<#else>
<p class="quiet">Nothing has run yet. Start with a backup. A run shows here as soon as it begins, wherever it was started.</p>
</#list>
