<#import "layout.ftlh" as ui>
<#assign job = '{"job": ${id?c}}' isBusy = stage == "TRYING" || stage == "RUNNING">
<#macro connections heading targets>
  <#list targets><p>${heading}</p><ul><#items as target><li><b>${target.name}</b> <code class="value">${target.address}</code></li></#items></ul></#list>
</#macro>
<#macro whatItWouldDo>
  <#if trial?has_content><h2>What it would do</h2><@ui.log "What it would do">${trial}</@ui.log></#if>
  <#if procedure??><h2>Its steps</h2><ol><#list procedure.steps as step><li><code class="value">${step}</code></li></#list></ol></#if>
</#macro>
<#if stage == "ASKING"><@whatItWouldDo/></#if>
<section id="stage" data-stage="${stage}"<#if !isBusy> data-final</#if> class="notice <#if stage == 'ASKING' || (status!0) == 1>blocked<#elseif (status!-1) == 0>good<#elseif !isBusy>bad</#if>">
  <h2<#if isBusy> class="loading"</#if>><#if stage == "ASKING">Go ahead?<#else>${state}</#if></h2>
  <#if stage == "ASKING">
    <@connections "This reads into staging, where edits and results stay:" sources/>
    <@connections "This writes to:" destinations/>
    <#if !destinations?has_content><p>It writes to no destination.</p></#if>
  <#elseif stage == "RUNNING"><p>It goes on if you close this page.</p>
  <#elseif stage == "DROPPED"><p>Nothing was written.</p></#if>
  <p class="actions">
    <#if stage == "ASKING">
      <@ui.call "jobs/agree" job "primary">Yes, <#if destinations?has_content>write to ${destinations?map(target -> target.name)?join(", ")}<#else>go ahead</#if></@ui.call>
      <@ui.call "jobs/again" job>Look again</@ui.call><@ui.call "jobs/stop" job>No</@ui.call>
    <#elseif isBusy><@ui.call "jobs/stop" job>Stop</@ui.call><#if stage == "TRYING"><@ui.call "jobs/skip" job>Skip the dry run</@ui.call></#if>
    <#else>
      <#if file??><a class="button primary" href="${root}jobs/${id?c}/file">Download ${file}</a></#if>
      <#if name == "check" || (status!0) == 1><a class="button" href="${root}errors">Errors</a></#if>
      <a class="button" href="${root}">Overview</a><button type="button" data-back>Back</button><@ui.call "jobs/again" job>Start it again</@ui.call>
    </#if>
  </p>
</section>
<#if output?has_content><@ui.log "Output">${output}</@ui.log><#elseif !output?? && stage != "ASKING"><@whatItWouldDo/></#if>
