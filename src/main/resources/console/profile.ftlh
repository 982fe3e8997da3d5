<#import "layout.ftlh" as ui>
<@ui.page script="profile.js" libraries=["chart.js/dist/chart.umd.js"]>
<#if !tables?has_content><@ui.nothingStaged/>
<#elseif isChosen>
<div class="toolbar"><@ui.tablePicker "profile"/><@ui.finder "columns"/><a class="button" href="${root}profile">All tables</a></div>
<@ui.part path="profile/table?table=${table?url}" loading="Reading every row of ${table}…">
<#assign chosen = tables?filter(each -> each.table == table)?first>
<dl class="figures"><div><dt>Rows read</dt><dd>${chosen.read}</dd></div><div><dt>Columns</dt><dd>${chosen.columns?size}</dd></div></dl>
<div class="cards" data-found="columns"><#list chosen.columns as column><article class="card" data-name="${column}"><h2>${column}</h2></article></#list></div>
</@ui.part>
<#else>
<#assign bySize = tables?sort_by("read")?reverse>
<div class="step"><p class="quiet">Choose a table to see what its columns hold, with its keys, orphans, duplicates and dirty values.</p><@ui.start ["profile", "--output", "profile.html"]>Write the whole profile</@ui.start></div>
<div class="columns">
  <section><h2>The largest tables</h2><div class="chart" data-bars="${[bySize?size, 15]?min}"><canvas role="img" aria-label="Rows in each table, as the list beside it has them" data-labels='[<#list bySize[0..*15] as each>"${each.table?json_string}"<#sep>,</#list>]' data-rows="[<#list bySize[0..*15] as each>${each.read?c}<#sep>,</#list>]"></canvas></div></section>
  <section>
    <div class="heading section"><h2>All tables</h2><#if tables?size gt 20><@ui.finder "tables"/></#if></div>
    <div class="scroller" tabindex="0" role="region" aria-label="Tables" data-found="tables"><table>
      <thead><tr><th>Table</th><th class="number">Rows read</th><th class="number">Columns</th></tr></thead>
      <tbody><#list tables as each><tr data-name="${each.table}"><th scope="row"><a href="${root}profile?table=${each.table?url}">${each.table}</a></th><td class="number">${each.read}</td><td class="number">${each.columns?size}</td></tr></#list></tbody>
    </table></div>
  </section>
</div>
</#if>
</@ui.page>
