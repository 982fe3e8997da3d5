<#import "layout.ftlh" as ui>
<#if !tables?has_content><@ui.page><@ui.nothingStaged/></@ui.page><#else>
<@ui.page wide=true script="mapping.js">
<div class="toolbar" id="mapping" data-table="${table}">
  <@ui.tablePicker "mapping"/>
  <form id="goes-to" class="picker"><label>Goes to <input id="to" list="choices" required autocomplete="off"></label><datalist id="choices"></datalist><button id="set-to" hidden>Save</button></form>
  <@ui.finder "columns"/>
  <label class="grow">Preview the first row where <input id="where" class="code" placeholder="A SQL condition. Press Enter" spellcheck="false"></label>
  <button type="button" id="suggest" class="primary">Suggest</button>
</div>
<div id="problem"></div>
<div id="suggestions"></div>
<div class="split">
  <section aria-labelledby="sources-heading"><h2 id="sources-heading">Staged columns</h2><div id="sources" class="scroller tall" tabindex="0" role="group" aria-label="Staged columns" data-found="columns"><p class="loading">Reading the destination's columns…</p></div></section>
  <section aria-labelledby="targets-heading">
    <div class="heading"><h2 id="targets-heading">The destination's columns</h2><span id="previewed" class="toolbar" role="status"></span></div>
    <div id="targets" class="scroller tall" tabindex="0" role="group" aria-label="The destination's columns" data-found="columns"></div>
  </section>
</div>
<div class="heading section"><h2>Rules</h2><button type="button" id="add-rule">Add a rule</button></div>
<div id="rules"></div>
</@ui.page>
</#if>
