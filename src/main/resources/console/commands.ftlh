<#import "layout.ftlh" as ui>
<div class="cards steps">
  <section class="card"><h2>Prepare</h2><p class="actions"><@ui.start ["backup"]>Back up</@ui.start><@ui.start ["playbook"]>Playbook</@ui.start><@ui.start ["check"]>Check</@ui.start></p></section>
  <section class="card"><h2>Send</h2><p class="actions"><#list ["restore", "retry", "tweak", "delta"] as name><@ui.start [name]>${name?cap_first}</@ui.start></#list></p></section>
  <section class="card"><h2>Sign off</h2><p class="actions"><@ui.start ["verify", "--source"]>Verify</@ui.start><@ui.start ["accept"]>Discrepancies</@ui.start><@ui.start ["report"]>Report</@ui.start></p></section>
</div>
<form action="${root}command" class="toolbar">
  <label class="grow">Any command, with its tables and options <select name="name"><#list forms?filter(form -> form.name != "run") as form><option value="${form.name}"<#if form.name == "restore"> selected</#if>>${form.name}: ${form.description}</option></#list></select></label>
  <button>Choose options</button>
</form>
<#list jobs?reverse><h2>Started here</h2><ul class="bare"><#items as job><li><a href="${root}jobs/${job.id?c}"><code>${job.command?truncate_c(110, "…")}</code></a> <span class="quiet">${job.state}</span></li></#items></ul></#list>
<#list procedures>
<h2>Procedures</h2>
<#items as procedure>
<form class="card" data-command='["run"]'>
  <h3>${procedure.name} <span class="quiet">${ui.plural(procedure.steps?size, "step")}</span></h3>
  <input type="hidden" name="" value="${procedure.name}">
  <div class="toolbar">
    <#list procedure.variables as name, about><label class="grow">${name} <input name="--var" data-prefix="${name}=" placeholder="${about}"></label></#list>
    <label class="check"><input type="checkbox" name="--resume"> Resume its last run</label>
    <button aria-label="Run ${procedure.name}">Run</button>
  </div>
</form>
</#items>
</#list>
