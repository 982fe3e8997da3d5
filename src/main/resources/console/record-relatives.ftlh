<#import "layout.ftlh" as ui>
<#macro related heading groups>
  <section><h3>${heading}</h3>
  <#list groups as group>
    <p>${ui.plural(group.rows, "row")} of <b>${group.table}</b>, by ${group.by}</p>
    <ul><#list group.first as other><li><@ui.rowLink group.table other.rowId>${other.key?has_content?then(other.key, "row " + other.rowId?c)}</@ui.rowLink> <@ui.badge other.state/></li></#list></ul>
  <#else><p class="quiet"><#if isOwner>None among the tables that are restored.<#else>None is shown. They are withheld in a project that has sensitive columns.</#if></p>
  </#list></section>
</#macro>
<#if trace??><@ui.pairs "Last sent" trace.sent/><#else><@ui.problem "What was sent, the parents and the children cannot be shown. " + problem/></#if>
<div class="columns">
  <#if trace??><@related "Parents" trace.parents/><@related "Children" trace.children/></#if>
  <section><h3>Files</h3>
  <#list files><ul><#items as file>
    <li><#if isOwner && file.sha256??><a href="${root}files/${file.sha256?url}?name=${file.name?url}">${file.name}</a><#else>${file.name}</#if> <span class="quiet">${file.problem!ui.plural(file.size, "byte")}</span></li>
  </#items></ul><#else><p class="quiet">None was backed up.</p></#list>
  </section>
</div>
