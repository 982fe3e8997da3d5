<#-- Every value is escaped. The policy below also forbids scripts and any request. -->
<#assign rows = 0 columns = 0 dirty = 0 orphans = 0 surplus = 0 files = 0>
<#list profile.tables as table>
  <#assign rows += table.rows columns += table.columns?size dirty += table.dirtyValues() orphans += table.orphans() surplus += table.duplicates.surplus>
</#list>
<#list profile.documents as each><#assign files += each.files></#list>
<#macro trouble n><td class="number<#if n gt 0> bad<#else> quiet</#if>">${n}</td></#macro>
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Data profile: ${profile.project}</title>
<style><#include "report.css" parse=false>
body { max-width: 1100px; }
a { color: var(--blue); text-decoration: none; }
meter { width: 56px; }
.columns { table-layout: fixed; }
.columns thead th:nth-child(1), .columns thead th:nth-child(2) { width: 17%; }
.columns thead th:nth-child(3) { width: 13%; }
.columns thead th:nth-child(4) { width: 9%; }
</style>
</head>
<body>
<header>
  <div><p class="kicker">Data profile</p><h1>${profile.project}</h1></div>
  <p class="quiet">${profile.madeAt?replace("T", " ")?replace("Z", " UTC")}</p>
</header>

<dl id="figures">
  <div><dt>Tables</dt><dd>${profile.tables?size}</dd></div>
  <div><dt>Columns</dt><dd>${columns}</dd></div>
  <div><dt>Rows</dt><dd id="rows">${rows}</dd></div>
  <#if files gt 0><div><dt>Documents</dt><dd>${files}</dd></div></#if>
  <div><dt>Dirty values</dt><dd id="dirty">${dirty}</dd></div>
  <div><dt>Orphans</dt><dd id="orphans">${orphans}</dd></div>
  <div><dt>Likely duplicates</dt><dd id="duplicates">${surplus}</dd></div>
</dl>

<h2>Tables</h2>
<table>
  <thead><tr><th>Table</th><th class="number">Rows</th><th class="number">Columns</th><th class="number">Dirty values</th><th class="number">Orphans</th><th class="number">Likely duplicates</th></tr></thead>
  <#list profile.tables as table>
  <tr><th><a href="#table-${table?index?c}">${table.table}</a></th><td class="number">${table.rows}</td><td class="number">${table.columns?size}</td>
    <@trouble table.dirtyValues()/><@trouble table.orphans()/><@trouble table.duplicates.surplus/></tr>
  </#list>
</table>

<#list profile.documents>
<h2>Documents</h2>
<table>
  <thead><tr><th>Of</th><th class="number">Files</th><th class="number">Bytes</th><th class="number">Largest</th><th class="number">Missing</th><th class="number">Belong to no row</th></tr></thead>
  <#items as each>
  <tr><th>${each.of}<small>${each.typesInWords()}</small></th><td class="number">${each.files}</td><td class="number">${each.bytes}</td><td class="number">${each.largest}</td>
    <@trouble each.missing/><@trouble each.unclaimed/></tr>
  </#items>
</table>
</#list>

<#list profile.tables as table>
<section id="table-${table?index?c}">
  <h2>${table.table} <span class="quiet">${table.rows} row<#if table.rows != 1>s</#if><#if table.leftOut gt 0>, and ${table.leftOut} left out</#if></span></h2>
  <p>Key: ${table.keysInWords()}.</p>
  <#list table.references as link>
  <p><code>${link.columns?join(", ")}</code> ${link.verb()} ${link.table}<#if link.evidence?has_content> (${link.evidence})</#if>.
    <#if link.orphans gt 0><span class="bad">Orphans: ${link.orphans}<#list link.examples>, such as <#items as example><code>${example}</code><#sep>, </#items></#list>.</span></#if></p>
  </#list>
  <#if table.duplicates.groups gt 0><p class="bad">Likely duplicates: ${table.duplicates.surplus}, in ${table.duplicates.groups} group<#if table.duplicates.groups != 1>s</#if>.</p></#if>
  <table class="columns">
    <thead><tr><th>Column</th><th>Holds</th><th class="number">Filled</th><th class="number">Distinct</th><th>Values</th></tr></thead>
    <#list table.columns as column>
    <#assign share = (100 * column.filled / [table.rows, 1]?max)?floor>
    <tr>
      <th>${column.column}<small><#if column.sourceName != column.column>${column.sourceName}, </#if>${column.type}</small></th>
      <td>${column.holds()}</td>
      <td class="number">${share}% <meter max="100" value="${share?c}" aria-label="Share of rows with a value"></meter></td>
      <td class="number">${column.distinct}</td>
      <td>${column.range()}<small>${column.commonestInWords()}</small>
        <#list column.dirty as dirt>
        <small class="bad">${dirt.rows} × ${dirt.problem}<#list dirt.examples?filter(example -> example?has_content)>: <#items as example><code>${example}</code><#sep>, </#items></#list></small>
        </#list>
      </td>
    </tr>
    </#list>
  </table>
</section>
</#list>

<footer>Made by Layover from every staged row that is not excluded, merged or gone. The counts are exact. What a column holds, and
  a reference that nothing declares, are told from samples. The values of sensitive columns are shown as •••.</footer>
</body>
</html>
