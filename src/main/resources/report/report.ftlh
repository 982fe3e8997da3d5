<#-- Every value is escaped. The policy below also forbids scripts and any request. -->
<#function plural n word><#return n?string(",##0") + " " + word + (n == 1)?then("", "s")></#function>
<#function class state><#return state?replace(" ", "-")></#function>
<#function total states>
  <#local sum = 0>
  <#list report.tables as table><#list states as state><#local sum += table.states[state]!0></#list></#list>
  <#return sum>
</#function>
<#macro value text=false><#if text?is_string><code>${text}</code><#else><i>no value</i></#if></#macro>
<#assign read = 0 added = 0 readBack = 0>
<#list report.tables as table><#assign read += table.read added += table.added></#list>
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
  <#else><p>Every row is in the destination, or was left out for a reason given below. Every record was read back and is as it was meant.</p></#list>
</section>

<dl id="figures">
  <div><dt>Rows read</dt><dd id="read">${read}</dd></div>
  <#if added != 0><div><dt>Added in staging</dt><dd id="added">${added}</dd></div></#if>
  <div><dt>In the destination</dt><dd id="arrived">${total(["created", "matched"])}</dd></div>
  <div><dt>Left out</dt><dd id="left-out">${total(["excluded", "merged", "skipped", "gone", "staged only"])}</dd></div>
  <div><dt>Still open</dt><dd id="open">${total(["pending", "failed", "blocked", "conflict", "in doubt"])}</dd></div>
  <div><dt>Read back</dt><dd id="read-back">${readBack}</dd></div>
</dl>

<section id="tables">
  <h2>Where every row is</h2>
  <table>
    <thead><tr><th>Table</th><th class="number">Rows read</th><th class="wide">States</th></tr></thead>
    <#list report.tables as table>
    <tr data-table="${table.name}">
      <th>${table.name}<#if table.destination?? && table.destination != table.name><small>to ${table.destination}</small></#if></th>
      <td class="number"><span class="read">${table.read}</span><#if table.added != 0><small>and ${table.added} added</small></#if></td>
      <td>
        <div class="bar"><#list table.states as state, rows><span class="${class(state)}" style="flex-grow: ${rows?c}"></span></#list></div>
        <#list table.states as state, rows><span class="state"><i class="${class(state)}"></i><b>${rows}</b> ${state}</span> </#list>
      </td>
    </tr>
    </#list>
  </table>
</section>

<#list report.diagram.boxes>
<section id="diagram">
  <h2>How the tables refer to each other</h2>
  <svg viewBox="0 0 800 ${report.diagram.height?c}" role="img" aria-label="The tables and their references">
    <marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
    <#list report.diagram.arcs as arc>
    <path class="arc" marker-end="url(#tip)" d="M120 ${arc.from?c}C${(120 - arc.reach)?c} ${arc.from?c} ${(120 - arc.reach)?c} ${arc.to?c} 120 ${arc.to?c}"/>
    </#list>
    <#items as box>
    <g transform="translate(120 ${box.y?c})">
      <rect y="-17" width="280" height="34" rx="5"/>
      <text x="12" y="5" class="name">${box.name?truncate_c(26, "…")}</text>
      <text x="268" y="5" text-anchor="end">${box.rows}</text>
      <text x="294" y="5">${box.references}</text>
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

<section id="exclusions">
  <h2>Rows left out</h2>
  <#list report.exclusions.shown>
  <table>
    <thead><tr><th>Table</th><th class="wide">Reason</th><th class="number">Rows</th></tr></thead>
    <#items as each><tr><th>${each.table}<small>${each.state}</small></th><td>${each.reason}</td><td class="number">${each.rows}</td></tr></#items>
  </table>
  <#if report.exclusions.more != 0><p>And ${plural(report.exclusions.more, "rarer reason")}.</p></#if>
  <#else><p>No row was left out.</p></#list>
</section>

<#include "verification.ftlh">
<#include "runs.ftlh">

<section id="playbook">
  <h2>Playbook</h2>
  <#list report.checksums>
  <p>The SQL that reshapes the data, by its SHA-256 when this report was made.</p>
  <table><#items as file, sum><tr><th>${file?is_last?then("The whole playbook", file)}</th><td><code>${sum}</code></td></tr></#items></table>
  <#else><p>The project has no playbook.</p></#list>
</section>

<section id="sign-off">
  <h2>Sign-off</h2>
  <p>We have read this report of ${report.madeAt}. Its verdict is: <b>${report.verdict.grade.headline()}</b>.</p>
  <#list ["For the client", "For the migration team"] as party>
  <div class="party"><b>${party}</b><span>Name</span><span>Date</span><span>Signature</span></div>
  </#list>
</section>

<footer><#list report.notes as note>${note} </#list>Made with Layover.</footer>
</body>
</html>
