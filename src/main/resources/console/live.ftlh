<#import "layout.ftlh" as ui>
<#if underWay??>
<section class="notice running" data-run="${underWay.run?c}">
  <div class="heading">
    <h2><a href="${root}runs/${underWay.run?c}">Run ${underWay.run}</a> is under way: <code>${underWay.command}</code></h2>
    <@ui.call "stop" '{"run": ${underWay.run?c}}'>Stop the run</@ui.call>
  </div>
  <#list underWay.tasks as task>
  <div class="task">
    <p><b>${task.name}</b> <span class="quiet">${task.done}<#if task.total gte task.done> of ${task.total}</#if> rows</span></p>
    <progress aria-label="${task.name}"<#if task.total gte task.done && task.total gt 0> max="${task.total?c}" value="${task.done?c}"</#if>></progress>
    <dl class="facts">
      <div><dt>Rate</dt><dd>${task.rate()} a second</dd></div>
      <div><dt>Time left for this table</dt><dd><#if task.secondsLeft()??>${ui.duration(task.secondsLeft())}<#else>Not known yet</#if></dd></div>
      <#if task.sending??>
      <#if task.sending.batch??><div><dt>Batch</dt><dd>${task.sending.batch?c}</dd></div></#if>
      <#if task.sending.group??><div><dt>Group</dt><dd>${task.sending.group?c}</dd></div></#if>
      <div><dt>In flight</dt><dd>${ui.plural(task.sending.rows, "row")}<#if task.sending.parents != 0> of ${ui.plural(task.sending.parents, "parent")}</#if></dd></div>
      </#if>
    </dl>
    <#list (task.sending.firstParents)![]><p class="quiet">Parents: <#items as parent>${parent}<#sep>, </#items><#if task.sending.parents gt task.sending.firstParents?size>, …</#if></p></#list>
  </div>
  <#else>
  <p class="quiet">No rows are being read or sent at this moment: it is planning, running SQL or recording results.</p>
  </#list>
</section>
</#if>
