<#import "layout.ftlh" as ui>
<#macro cards heading groups>
  <#list groups[0..*100]>
  <h2>${heading}</h2>
  <#items as group>
  <#local state = group.state.word() condition = group.sql?keep_after(" where ") only = ["--only", group.table + ": " + condition]>
  <article class="card ${ui.tone(state)}">
    <h3>${group.cause}</h3>
    <p><@ui.badge state/> <b>${ui.plural(group.rows, "row")}</b> of ${group.table} <code>${group.code}</code><#if group.blocks != 0>, which ${(group.rows == 1)?then("blocks", "block")} <b>${ui.plural(group.blocks, "other row")}</b></#if></p>
    <p>Example: <@ui.rowLink group.table group.example.rowId>row ${group.example.rowId?c}</@ui.rowLink>. <span class="value">${group.example.message}</span></p>
    <#list group.holdsUp as other><p class="quiet">Blocks ${ui.plural(other.blockedRows, "row")} of ${other.table}: ${other.heading}</p></#list>
    <#list group.blockedBy as other><p class="quiet">${ui.plural(other.blockedRows, "row")} blocked by ${other.table}: ${other.heading}</p></#list>
    <#if state == "in doubt"><p>Look for each in the destination. If it is there, set its <code>result_id</code> in the grid. Then send the others again: any that did arrive would be there twice.</p></#if>
    <p class="actions">
      <#if isOwner><a class="button small" href="${ui.rowsAt(group.table, 'where', condition)}">Fix the rows</a>
      <#else><a class="button small" href="${ui.rowsAt(group.table, '.row state', state)}">See the rows</a></#if>
      <#if state == "in doubt"><@ui.start ["retry", "--resend"] + only "small">Send these again</@ui.start>
      <#elseif state != "conflict"><@ui.start ["retry"] + only "small">Retry these</@ui.start></#if>
    </p>
  </article>
  </#items>
  </#list>
  <#if groups?size gt 100><p class="quiet">And ${ui.plural(groups?size - 100, "rarer cause")}. <code>layover errors --json</code> lists them all.</p></#if>
</#macro>
<#if causes?has_content || blocked?has_content>
<div class="step"><p class="quiet">Fix the causes first. A retry of everything then takes the rows that they block too. It leaves parked rows alone.</p><@ui.start ["retry"] + tables "primary">Retry everything</@ui.start></div>
<#else>
<section class="notice good"><h2>No row is in error</h2><p>Rows that fail, are blocked, are in conflict or are in doubt show here, by cause.</p></section>
</#if>
<@cards "Causes" causes/>
<@cards "Rows that wait for others" blocked/>
