<#import "layout.ftlh" as ui>
<#assign run = detail.run>
<div class="step"<#if run.state != "running"> data-final</#if>>
  <p><@ui.badge run.state/> <code>layover ${run.command}</code></p>
  <#if ["done", "stopped"]?seq_contains(run.state) && ["restore", "retry", "tweak", "delta", "run", "conflicts"]?seq_contains(run.command?keep_before(" "))><@ui.start ["undo", "--run", run.id?c]>Undo this run</@ui.start></#if>
</div>
<p class="quiet">Started at <@ui.time run.startedAt/><#list run.by> by <#items as who>${who}<#sep>, </#items></#list><#if run.seconds??>, and took ${run.seconds?string(",##0.0")} s</#if>.</p>
<#if run.message??><section class="notice bad"><p class="value">${run.message}</p></section></#if>
<#list run.rows><dl class="figures"><#items as outcome, rows><div><dt>${outcome?replace("_", " ")?cap_first}</dt><dd>${rows}</dd></div></#items></dl></#list>
<#list detail.steps>
<h2>Steps</h2>
<table>
  <thead><tr><th>Step</th><th>Name</th><th>State</th><th class="number">Seconds</th><th>Message</th></tr></thead>
  <tbody><#items as step><tr><th scope="row">${step.step}</th><td>${step.name}</td><td><@ui.badge step.state/></td><td class="number">${(step.seconds?string(",##0.0"))!}</td><td class="value">${step.message!}</td></tr></#items></tbody>
</table>
</#list>
<#list detail.variables><h2>Variables</h2><table class="fields"><tbody><#items as name, text><tr><th scope="row">${name}</th><td><@ui.value text!false/></td></tr></#items></tbody></table></#list>
<#list detail.log>
<h2>Log</h2>
<#if detail.log?size gt 1000><p class="quiet">These are its last 1,000 lines. <code>layover runs ${run.id?c}</code> prints them all.</p></#if>
<@ui.log "Log"><#items as line><#if line?index gte detail.log?size - 1000>${line}
</#if></#items></@ui.log>
</#list>
<#list detail.artifacts><h2>Artifacts</h2><ul><#items as path><li><#if isOwner><a href="${root}runs/${run.id?c}/artifact?path=${path?url}">${path}</a><#else>${path}</#if></li></#items></ul></#list>
