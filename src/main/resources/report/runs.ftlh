<section id="runs">
  <h2>Runs</h2>
  <#if report.runs.more != 0><p>${plural(report.runs.more, "earlier run")} can be seen with <code>layover runs</code>.</p></#if>
  <table>
    <thead><tr><th>Run</th><th>What it did</th><th class="number">Seconds</th><th class="number">Rows a second</th></tr></thead>
    <#list report.runs.shown as story>
    <#assign run = story.run>
    <tr>
      <th>${run.id?c}. ${run.command}<small>${run.startedAt?replace("T", " ")?replace("Z", " UTC")}<#list run.by>, by <#items as who>${who}<#sep>, </#items></#list><#if run.state != "done">, ${run.state}</#if></small></th>
      <td>
        <#list run.rows as what, rows>${rows} ${what}<#sep>, </#list>
        <#if run.message??><small class="bad">${run.message}</small></#if>
        <#list story.steps as step>
        <small>${step.step}. ${step.name}: ${step.state}<#if step.seconds??>, ${step.seconds} s</#if><#if step.message??> (${step.message})</#if></small>
        </#list>
        <#list story.artifacts as artifact><small>File: <code>${artifact}</code></small></#list>
      </td>
      <td class="number">${(run.seconds?string("#,##0.0"))!}</td>
      <td class="number">
        <#if story.rates?has_content && story.rates?max gt 0>
        <#assign peak = story.rates?max>
        <svg class="chart" viewBox="0 0 ${story.rates?size?c} 100" preserveAspectRatio="none" role="img" aria-label="Rows a second over the run">
          <path d="M0 100<#list story.rates as rate>V${(100 - 100 * rate / peak)?round?c}h1</#list>V100z"/>
        </svg>
        <small>up to ${peak?round}</small>
        </#if>
      </td>
    </tr>
    </#list>
  </table>
</section>
