<#import "layout.ftlh" as ui>
<@ui.page live=true>
<#list runs?reverse>
<table>
  <thead><tr><th>Run</th><th>Command</th><th>State</th><th>Started</th><th class="number">Seconds</th><th>Rows</th><th>By</th></tr></thead>
  <tbody>
  <#items as run>
  <tr>
    <th scope="row"><a href="${root}runs/${run.id?c}">Run ${run.id}</a></th><td><code>${run.command}</code></td><td><@ui.badge run.state/></td><td class="nowrap">${run.startedAt}</td>
    <td class="number">${(run.seconds?string(",##0.0"))!}</td><td><@ui.counts run.rows/></td><td>${run.by?join(", ")}</td>
  </tr>
  </#items>
  </tbody>
</table>
<#else>
<section class="notice"><h2>Nothing has run yet</h2><p>Start with <code>layover backup</code>. A run shows here as soon as it begins.</p></section>
</#list>
</@ui.page>
