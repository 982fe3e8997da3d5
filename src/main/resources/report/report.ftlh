<#-- Every value is escaped. The policy below also forbids scripts and any request. -->
<#function plural n word><#return n?string(",##0") + " " + word + (n == 1)?then("", "s")></#function>
<#macro value text=false><#if text?is_string><code>${text}</code><#else><i>no value</i></#if></#macro>
<#assign read = 0 added = 0 arrived = 0 leftOut = 0 merged = 0 open = 0 readBack = 0>
<#list report.tables as table>
  <#assign read += table.source added -= table.changed arrived += table.arrivedRows() leftOut += table.leftOut merged += table.merged open += table.openRows() + table.leftOver()>
</#list>
<#list report.verifications as each><#if !each.isStale()><#assign readBack += each.found.records></#if></#list>
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Migration report: ${report.project}</title>
<style><#include "report.css" parse=false></style>
</head>
<body>
<header>
  <div><p class="kicker">Migration report</p><h1>${report.project}</h1></div>
  <p class="quiet">${report.madeAt}</p>
</header>

<section id="verdict" class="${report.verdict.grade?lower_case}">
  <h2>${report.verdict.grade.headline()}</h2>
  <#list report.verdict.reasons><ul><#items as reason><li>${reason}</li></#items></ul>
  <#else><p>Every row is in the destination once, or was left out for a reason given below. Every record was read back and is as it was meant<#if report.exceptions?has_content>, with ${plural(report.exceptions?size, "accepted exception")}</#if>.</p></#list>
  <#if report.scope.asOf??>
  <p id="as-of">This holds for the source as it was backed up at <b>${report.scope.asOf}</b>.
    <#if report.scope.sourceCheckedAt??>The source was read again and compared at ${report.scope.sourceCheckedAt}.<#else>The source has not been read again since.</#if></p>
  </#if>
</section>

<dl id="figures">
  <div><dt>In the source</dt><dd id="read">${read}</dd></div>
  <#if added != 0><div><dt>Added in staging</dt><dd id="added">${added}</dd></div></#if>
  <div><dt>In the destination</dt><dd id="arrived">${arrived}</dd></div>
  <div><dt>Left out</dt><dd id="left-out">${leftOut}</dd></div>
  <#if merged != 0><div><dt>Merged</dt><dd id="merged">${merged}</dd></div></#if>
  <div><dt>Still open</dt><dd id="open">${open}</dd></div>
  <div><dt>Read back</dt><dd id="read-back">${readBack}</dd></div>
</dl>

<#include "discrepancies.ftlh">
<#include "scope.ftlh">
<#include "accounts.ftlh">

<#list report.diagram.boxes>
<section id="diagram">
  <h2>How the tables refer to each other</h2>
  <p class="quiet">Each table stands below one that it belongs to, with its records in the destination and all its references.</p>
  <svg viewBox="0 0 800 ${report.diagram.height?c}" role="img" aria-label="The tables and their references">
    <#items as box>
    <#if box.parentBottom != 0><path d="M${(box.x - 12)?c} ${box.parentBottom?c}V${(box.y + 15)?c}h12"/></#if>
    <g transform="translate(${box.x?c} ${box.y?c})">
      <rect width="260" height="30" rx="5"/>
      <text x="10" y="20" class="name">${box.name?truncate_c(26, "…")}</text>
      <text x="250" y="20" text-anchor="end">${box.rows}</text>
      <#list box.references as reference><text x="272" y="${((box.references?size == 1)?then(19, 12) + 14 * reference?index)?c}">${reference}</text></#list>
    </g>
    </#items>
  </svg>
</section>
</#list>

<section id="errors">
  <h2>Errors</h2>
  <#list report.errors.shown>
  <table>
    <thead><tr><th>Table</th><th class="wide">Cause</th><th class="number">Rows</th><th class="number">They block</th></tr></thead>
    <#items as error>
    <tr>
      <th>${error.table}<small>${error.state}</small></th>
      <td>${error.cause} <span class="quiet">(${error.code})</span><small>For example ${error.exampleKey}<#if error.example??>: ${error.example}</#if></small></td>
      <td class="number">${error.rows}</td>
      <td class="number"><#if error.blocks?? && error.blocks != 0>${error.blocks}</#if></td>
    </tr>
    </#items>
  </table>
  <#if report.errors.more != 0><p>And ${plural(report.errors.more, "more cause")}, which <code>layover errors</code> lists.</p></#if>
  <#else><p>No row has an error.</p></#list>
</section>

<#include "verification.ftlh">
<#include "runs.ftlh">

<section id="playbook">
  <h2>Playbook</h2>
  <#list report.checksums>
  <p>The SQL that reshaped the data, by its SHA-256 when it last ran.</p>
  <table><#items as file, sum><tr><th>${file?is_last?then("The whole playbook", file)}</th><td><code>${sum}</code></td></tr></#items></table>
  <#else><p>No playbook has reshaped the data.</p></#list>
</section>

<section id="sign-off">
  <h2>Sign-off</h2>
  <p>We have read this report of ${report.madeAt}. Its verdict is: <b>${report.verdict.grade.headline()}</b><#if report.exceptions?has_content>, with ${plural(report.exceptions?size, "accepted exception")}</#if><#if report.scope.asOf??>, as of the backup of ${report.scope.asOf}</#if>.</p>
  <#list ["For the client", "For the migration team"] as party>
  <div class="party"><b>${party}</b><span>Name</span><span>Date</span><span>Signature</span></div>
  </#list>
</section>

<footer><#list report.notes as note>${note} </#list>Made with Layover.</footer>
</body>
</html>
