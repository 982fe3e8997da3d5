<#-- The headings of the equation. Rows that are open, and what is left over, have a column only where there are any. -->
<#macro equation first open surplus leftOver>
  <thead><tr>
    <th>${first}</th><th class="number">Source</th><#if surplus><th class="number">+ No longer in the source</th></#if>
    <th class="number">= Left out</th><th class="number">+ Merged</th><th class="number">+ Changed in staging</th>
    <#if open><th class="number">+ Open</th></#if><th class="number">+ In the destination</th><#if leftOver><th class="number bad">+ Left over</th></#if>
  </tr></thead>
</#macro>
<#function figure text><#return text?replace("(?<!\\.\\d{0,6})(?<=\\d)(?=(\\d{3})+(\\.|$))", ",", "r")></#function>
<#macro accounts tables first>
  <#local open = tables?filter(table -> table.openRows() != 0)?has_content leftOver = tables?filter(table -> table.leftOver() != 0)?has_content>
  <table class="account">
    <@equation first open false leftOver/>
    <#list tables as table>
    <tr data-table="${table.name}">
      <th>${table.name}<#if !table.isOfFiles() && (table.origin != table.name || table.destination != table.name)><small>${table.origin?keep_before("?")} to ${table.destination}</small></#if></th>
      <td class="number"><span class="read">${table.source}</span></td>
      <td class="number">${table.leftOut}</td><td class="number">${table.merged}</td><td class="number">${table.changed}</td>
      <#if open><td class="number">${table.openRows()}<#list table.open as state, rows><small class="bad"><b>${rows}</b> ${state}</small></#list></td></#if>
      <td class="number">${table.arrivedRows()}<#list table.arrived as state, rows><small><b>${rows}</b> ${state}</small></#list>
        <#if table.surplus != 0><small>and ${table.surplus} that the source no longer gives</small></#if>
        <#list report.verifications?filter(each -> each.found.table == table.name && each.found.missing != 0) as each><small class="bad">of which ${each.found.missing} not found there</small></#list></td>
      <#if leftOver><td class="number bad">${table.leftOver()}</td></#if>
    </tr>
    </#list>
  </table>
</#macro>
<section id="tables">
  <h2>Where every row is</h2>
  <@accounts report.tables?filter(table -> !table.isOfFiles()) "Rows of"/>
  <#if merged != 0><p class="quiet">A merged row is a duplicate. The record has the values of the row that stands for it, and not its own.</p></#if>
  <p class="quiet">"Changed in staging" is the change in the number of rows, and does not count rows whose values were edited.<#if added != 0> A negative change is rows that were added in staging.</#if></p>
  <#list report.tables?filter(table -> table.selection??) as table>
  <p class="quiet">${table.name} was read by <code>${table.selection}</code>.<#if !table.isCounted()> What that leaves out of the source could not be counted.</#if></p>
  </#list>
</section>

<#if report.tables?filter(table -> table.emptied?has_content)?has_content>
<section id="emptied">
  <h2>Values left behind</h2>
  <p class="quiet">These cells of the source show an error, such as #N/A, in place of a value. They were read as empty.</p>
  <table>
    <tr><th>Table</th><th>Column in the source</th><th class="number">Cells</th></tr>
    <#list report.tables as table><#list table.emptied as each>
    <tr><td>${table.name}<#if report.scope.sources?size != 1> from ${each.source}</#if></td><td>${each.column}</td><td class="number">${each.cells}</td></tr>
    </#list></#list>
  </table>
</section>
</#if>

<#if report.tables?filter(table -> table.isOfFiles())?has_content>
<section id="files">
  <h2>Where every file is</h2>
  <@accounts report.tables?filter(table -> table.isOfFiles()) "Files of"/>
  <#assign sized = report.tables?filter(table -> table.bytes??) anyOpen = sized?filter(table -> table.bytes.open != 0)?has_content anyLeftOver = sized?filter(table -> table.bytes.leftOver() != 0)?has_content>
  <table class="account" id="bytes">
    <@equation "Bytes of" anyOpen false anyLeftOver/>
    <#list sized as table><#assign bytes = table.bytes>
    <tr data-bytes="${table.name}">
      <th>${table.name}</th><td class="number"><span class="read">${bytes.source}</span></td>
      <td class="number">${bytes.leftOut}</td><td class="number">${bytes.merged}</td><td class="number">${bytes.changed}</td>
      <#if anyOpen><td class="number">${bytes.open}</td></#if><td class="number">${bytes.arrived}</td>
      <#if anyLeftOver><td class="number bad">${bytes.leftOver()}</td></#if>
    </tr>
    </#list>
  </table>
  <p class="quiet">The bytes are those of the staged files. A file that is unclaimed, missing or outside a filter adds none.</p>
</section>
</#if>

<section id="exclusions">
  <h2>Why rows were left out</h2>
  <#list report.tables?filter(table -> table.leftOut != 0)>
  <table>
    <thead><tr><th>Table</th><th class="wide">Reason</th><th class="number">Rows</th></tr></thead>
    <#items as table>
    <#assign rest = table.leftOut>
    <#list table.reasons.shown as each><#assign rest -= each.rows><tr><th>${table.name}<small><b>${each.rows}</b> ${each.state}</small></th><td>${each.reason}</td><td class="number">${each.rows}</td></tr></#list>
    <#if rest != 0><tr><th>${table.name}</th><td>${plural(table.reasons.more, "rarer reason")}</td><td class="number">${rest}</td></tr></#if>
    </#items>
  </table>
  <#else><p>No row was left out.</p></#list>
</section>

<#list report.verifications?filter(each -> each.found.totals?has_content)>
<section id="totals">
  <h2>Totals</h2>
  <#items as each>
  <#list each.found.totals as total>
  <h3>${each.found.table}: ${total.name} <span class="quiet">${each.at}<#if each.isStale()>, out of date</#if></span></h3>
  <#if total.lines?has_content>
  <#assign anyOpen = total.lines?filter(line -> line.open != "0")?has_content anySurplus = total.lines?filter(line -> line.surplus != "0")?has_content>
  <#assign lines = total.lines[1..]?filter(line -> total.groups lte 20 || line.source != line.destination || line.leftOver != "0" || line.changed != "0" || line.leftOut != "0")>
  <table class="account">
    <@equation "Group" anyOpen anySurplus total.different != 0/>
    <#list [total.lines[0]] + lines as line>
    <tr>
      <th>${line?is_first?then("All", line.group)}</th><td class="number">${figure(line.source)}</td><#if anySurplus><td class="number">${figure(line.surplus)}</td></#if>
      <#list [line.leftOut, line.merged, line.changed] + anyOpen?then([line.open], []) + [line.destination] as amount><td class="number">${figure(amount)}</td></#list>
      <#if total.different != 0><td class="number bad">${figure(line.leftOver)}</td></#if>
    </tr>
    </#list>
  </table>
  </#if>
  <#if total.groups gt 1 || !total.lines?has_content>
  <p<#if total.different != 0> class="bad"</#if>>The account balances in ${total.groups - total.different} of ${plural(total.groups, "group")}.<#if total.different != 0> What is left over is missing from the destination; a negative amount is more than it should hold.</#if>
    <#if total.groups gt 20 && total.lines?has_content><span class="quiet">Up to 100 are shown: those in which not everything arrived as it was.</span></#if></p>
  </#if>
  </#list>
  </#items>
</section>
</#list>
