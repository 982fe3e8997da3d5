<#import "layout.ftlh" as ui>
<#list profile.tables as each>
<dl class="figures">
  <div><dt>Rows<#if each.leftOut gt 0>, without ${each.leftOut} left out</#if></dt><dd>${each.rows}</dd></div>
  <div><dt>Columns</dt><dd>${each.columns?size}</dd></div>
  <div><dt>Dirty values</dt><dd>${each.dirtyValues()}</dd></div>
  <div><dt>Orphans</dt><dd>${each.orphans()}</dd></div>
  <div><dt>Likely duplicates</dt><dd>${each.duplicates.surplus}</dd></div>
</dl>
<p>Key: ${each.keysInWords()}.</p>
<#list each.references as link>
<p><code>${link.columns?join(", ")}</code> ${link.verb()} <a href="${root}profile?table=${link.table?url}">${link.table}</a><#if link.evidence?has_content> (${link.evidence})</#if>.
  <#if link.orphans gt 0><span class="toned bad">${ui.plural(link.orphans, "orphan")}<#list link.examples>, such as <#items as example><code>${example}</code><#sep>, </#items></#list>.</span></#if></p>
</#list>
<#if each.duplicates.groups gt 0><div class="step"><p>${ui.plural(each.duplicates.groups, "group")} of rows may be duplicates.</p><@ui.start ["duplicates", each.table] "small">List them</@ui.start></div></#if>
<div class="cards" data-found="columns">
<#list each.columns as column>
<article class="card" data-name="${column.column}">
  <h2>${column.column} <span class="quiet">${column.holds()}</span></h2>
  <meter min="0" max="${[each.rows, 1]?max?c}" value="${column.filled?c}" aria-label="Rows with a value in ${column.column}"></meter>
  <p class="quiet">${column.filled} filled, ${column.distinct} distinct<#if column.range()?has_content>; ${column.range()}</#if></p>
  <#list column.dirty as dirt><p class="toned bad">${dirt.problem?cap_first}: ${ui.plural(dirt.rows, "row")}<#list dirt.examples>, such as <#items as example><code class="value">${example}</code><#sep>, </#items></#list></p></#list>
  <#if column.sensitive><p class="quiet">Its values are withheld.</p>
  <#elseif column.commonest?has_content>
  <#assign values = column.commonest[0..*8]>
  <div class="chart" data-bars="${values?size}"><canvas role="img" aria-label="Commonest values: ${column.commonestInWords()}" data-labels='[<#list values as value>"${value.value?json_string}"<#sep>,</#list>]' data-rows="[<#list values as value>${value.rows?c}<#sep>,</#list>]"></canvas></div>
  <#elseif column.filled gt 0><p class="quiet">No value is repeated.</p></#if>
</article>
</#list>
</div>
</#list>
<#list profile.documents as each>
<h2>Files of ${each.of}</h2>
<dl class="figures">
  <div><dt>Files</dt><dd>${each.files}</dd></div><div><dt>Bytes</dt><dd>${each.bytes}</dd></div><div><dt>Largest</dt><dd>${each.largest}</dd></div>
  <div><dt>Missing</dt><dd>${each.missing}</dd></div><div><dt>Belong to no row</dt><dd>${each.unclaimed}</dd></div>
</dl>
<p class="quiet">${each.typesInWords()}</p>
</#list>
<#if !profile.tables?has_content && !profile.documents?has_content><p class="quiet">This table has nothing to profile. Choose another.</p></#if>
