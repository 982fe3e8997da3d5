<#import "layout.ftlh" as ui>
<#macro side name heading example>
<fieldset class="card stack" id="${name}">
  <legend>${heading}</legend>
  <label>URL, or the path of a file or folder <input name="url" class="code" placeholder="${example}" spellcheck="false" autocomplete="off"></label>
  <label>Password, if it needs one <input name="password" type="password" autocomplete="new-password"></label>
  <#nested>
  <p class="actions"><button type="button" data-tries="${name}">Test the ${name}</button></p>
  <div class="outcome" role="status"></div>
</fieldset>
</#macro>
<@ui.page script="setup.js">
<p>This folder has no <code>layover.yml</code> yet. Name the system to read and the one to fill. Passwords go into <code>.env</code>, which only you can read.</p>
<p class="quiet">A URL starts with <code>postgresql://</code>, <code>mysql://</code>, <code>mariadb://</code>, <code>sqlserver://</code>, <code>sqlite:</code>, <code>jdbc:</code>, <code>https://</code> or <code>s3://</code>.</p>
<form id="setup">
  <div class="columns">
    <@side "source" "1. Source" "sqlserver://USER@HOST/DATABASE">
    <details><summary>For APIs, old files and other databases</summary><div class="stack">
      <label>Paths of an API, with commas between them <input name="paths" placeholder="/contacts, /matters"></label>
      <label>Encoding of the files <input name="encoding" placeholder="UTF-8"></label>
      <label>JDBC driver <input name="driver" placeholder="The path of its jar"></label>
    </div></details>
    </@side>
    <@side "destination" "2. Destination, which can wait" "postgresql://USER@HOST/DATABASE"/>
  </div>
  <fieldset class="card">
    <legend>3. Tables</legend>
    <div class="toolbar" id="choosing" hidden><@ui.finder "tables"/><button type="button" class="small" data-ticks="true">Take those shown</button><button type="button" class="small" data-ticks="false">Leave those shown</button></div>
    <div id="tables" class="ticks" data-found="tables"><p class="quiet">Test the source to choose among its tables. Otherwise all are taken.</p></div>
  </fieldset>
  <p class="actions"><button class="primary">Write the project</button></p>
</form>
<div id="result"></div>
</@ui.page>
