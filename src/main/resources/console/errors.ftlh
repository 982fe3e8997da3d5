<#import "layout.ftlh" as ui>
<@ui.page>
<#if tables?has_content><p>Only ${tables?join(", ")}. <a href="${root}errors">Show every table</a></p></#if>
<#assign query = tables?map(name -> "table=" + name?url)?join("&")>
<#if (causes + blocked)?filter(group -> group.code == "PARENT_NOT_RESTORED")?has_content>
<@ui.part path="errors/causes?${query}" loading="Working out what each cause blocks…"><#include "errors-causes.ftlh"></@ui.part>
<#else><#include "errors-causes.ftlh"></#if>

<#if isOwner && causes?filter(group -> group.state.word() == "conflict")?has_content>
<h2>Conflicts</h2>
<@ui.part path="errors/conflicts?${query}" loading="Reading the destination's values…"/>
</#if>

<div class="heading section"><h2>What the last check found</h2><@ui.start ["check"] + tables>Check now</@ui.start></div>
<#if !check??><p class="quiet">A check finds the rows that would fail, before anything is sent. None has run yet.</p>
<#else>
<#assign findings = check.findings?filter(each -> !tables?has_content || tables?seq_contains(each.table))?sort_by("blocks")?reverse>
<p class="quiet">Checked at <@ui.time check.checkedAt/>. <#if !findings?has_content>It found no fault.</#if> <#if check.precedesRun>A run has started since, so check again to see how things stand now.<#elseif findings?has_content>Fix the rows or exclude them, and check again.</#if></p>
<#if findings?has_content><details<#if !check.precedesRun> open</#if>><summary>${ui.plural(findings?size, "cause")}</summary></#if>
<#list findings[0..*100] as finding>
<article class="card ${finding.skips?then('skipped', 'blocked')}">
  <h3><#if finding.skips>To be skipped: </#if>${finding.sentence()}</h3>
  <p>Example: <@ui.rowLink finding.table finding.exampleRow>row ${finding.exampleRow?c}</@ui.rowLink>. <span class="value">${finding.example}</span></p>
  <#if isOwner><p class="actions"><a class="button small" href="${ui.rowsAt(finding.table, 'where', finding.sql?keep_after(' where '))}">Fix the rows</a></p></#if>
</article>
</#list>
<#if findings?size gt 100><p class="quiet">And ${ui.plural(findings?size - 100, "more cause")}. <code>layover check --json</code> lists them all.</p></#if>
<#if findings?has_content></details></#if>
</#if>
</@ui.page>
