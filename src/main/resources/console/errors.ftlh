<#import "layout.ftlh" as ui>
<#macro causes heading groups>
  <#list groups>
  <h2>${heading}</h2>
  <#items as group>
  <article class="card">
    <h3>${group.cause}</h3>
    <p><@ui.badge group.state.word()/> <b>${ui.plural(group.rows, "row")}</b> of ${group.table} <code>${group.code}</code><#if group.blocks != 0>, which block ${ui.plural(group.blocks, "other row")}</#if></p>
    <p>Example: <@ui.rowLink group.table group.example.rowId>row ${group.example.rowId?c}</@ui.rowLink>. <span class="value">${group.example.message}</span></p>
    <#list group.holdsUp as other><p class="quiet">Blocks ${ui.plural(other.blockedRows, "row")} of ${other.table}: ${other.heading}</p></#list>
    <#list group.blockedBy as other><p class="quiet">${ui.plural(other.blockedRows, "row")} blocked by ${other.table}: ${other.heading}</p></#list>
    <#if group.sql?has_content><details><summary>The query for these rows</summary><pre>${group.sql}</pre></details></#if>
  </article>
  </#items>
  </#list>
</#macro>
<@ui.page>
<#if tables?has_content><p>Only ${tables?join(", ")}. <a href="${root}errors">Show every table</a></p></#if>
<#if errors.failed?has_content || errors.blocked?has_content>
<p class="quiet">Fix the rows with SQL, or set their <code>row_exclusion</code>. Then run <code>layover retry</code>.</p>
<#else>
<section class="notice good"><h2>No row is in error</h2><p>To find what would fail before anything is sent, run <code>layover check</code>.</p></section>
</#if>
<@causes "Causes" errors.failed/>
<@causes "Causes in other tables" errors.inOtherTables/>
<@causes "Blocked by those" errors.blocked/>
</@ui.page>
