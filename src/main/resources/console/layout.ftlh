<#-- The frame of every screen, and the pieces that screens share. Styles and libraries are paths under assets/. -->
<#macro page wide=false script="" styles=[] libraries=[]>
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: ${project}</title>
<link rel="icon" href="${root}assets/icon.svg">
<#list ["console.css"] + styles as style><link rel="stylesheet" href="${root}assets/${style}"></#list>
<#list libraries as library><script src="${root}assets/${library}" defer></script></#list>
<script type="module" src="${root}assets/console.js"></script>
<#if script?has_content><script type="module" src="${root}assets/${script}"></script></#if>
</head>
<body data-root="${root}"<#if isOwner> data-owner</#if>>
<a class="skip" href="#main">Skip to the content</a>
<header>
  <p class="kicker">Layover</p>
  <p class="project">${project}</p>
  <#if title != "Start a project">
  <nav aria-label="Screens">
    <#list ["Overview", "Rows", "Errors", "Record"] + isOwner?then(["Mapping", "SQL"], []) + ["Profile", "Runs"] as name>
    <#local keepsTable = (table!"")?is_string && table?has_content && ["Rows", "Record", "Mapping", "Profile"]?seq_contains(name)>
    <a href="${root}<#if name != 'Overview'>${name?lower_case}</#if><#if keepsTable>?table=${table?url}</#if>"<#if name == screen> aria-current="page"</#if>>${name}</a>
    </#list>
  </nav>
  </#if>
  <#if !isOwner><span class="badge skipped">Read-only</span></#if>
</header>
<p id="offline" role="alert" hidden></p>
<main id="main" tabindex="-1"<#if wide> class="wide"</#if>>
  <div class="heading"><h1>${title}</h1><code id="command" class="command" title="The same in a terminal">${command}</code></div>
  <#nested>
</main>
<p id="toast" role="status"></p>
</body>
</html>
</#macro>

<#-- A part that is loaded from a path: at once if it is empty, and again every so many milliseconds. One that scans reads every staged row. -->
<#macro part path every=0 loading="" scans=false>
<div data-part="${path}"<#if every != 0> data-every="${every?c}"</#if><#if scans> data-scans</#if><#if loading?has_content> data-pending</#if>><#if loading?has_content><p class="loading">${loading}</p></#if><#nested></div>
</#macro>

<#-- A button that starts a command. One that writes is tried and asks first. Those who watch get none. -->
<#macro start words class=""><#if isOwner><button type="button" class="${class}" data-start='[<#list words as word>"${word?json_string}"<#sep>,</#list>]'><#nested></button></#if></#macro>

<#-- A button that sends a call and then loads the page's parts again. -->
<#macro call path body class=""><#if isOwner><button type="button" class="${class}" data-call="${path}" data-body="${body}"><#nested></button></#if></#macro>

<#macro tablePicker path>
<form action="${root}${path}" class="picker">
  <label>Table <select name="table"><#list tables?sort_by("table") as each><option<#if each.table == table> selected</#if>>${each.table}</option></#list></select></label>
  <#nested>
</form>
</#macro>

<#macro nothingStaged>
<section class="notice" id="next"><h2>Nothing is staged yet</h2><p>A backup reads the source into staging. It changes nothing in the source.</p><p class="actions"><@start ["backup"] "primary">Back up</@start></p></section>
</#macro>

<#macro problem text><section class="notice bad" role="alert"><p class="value">${text}</p></section></#macro>
<#macro finder of><label class="finder">Find <input type="search" data-finds="${of}" placeholder="Part of a name"></label></#macro>
<#macro log label><pre class="log" tabindex="0" role="region" aria-label="${label}"><#nested></pre></#macro>
<#function plural n word><#return n?string(",##0") + " " + word + (n == 1)?then("", "s")></#function>
<#function tone state><#return state?replace(" ", "-")></#function>
<#function duration seconds><#return (seconds < 60)?then(seconds?string("0") + " s", (seconds < 3600)?then((seconds / 60)?floor + " min " + (seconds % 60)?floor + " s", (seconds / 3600)?floor + " h " + (seconds % 3600 / 60)?floor + " min"))></#function>
<#macro time text><time datetime="${text}">${text?replace("T", " ")?replace("Z", " UTC")?replace("(\\d)([+-]\\d\\d:\\d\\d)$", "$1 $2", "r")}</time></#macro>
<#macro badge state><span class="badge ${tone(state)}">${state}</span></#macro>
<#macro value text=false><#if text?is_string><span class="value">${text}</span><#else><i class="quiet">null</i></#if></#macro>
<#macro rowLink table id><a href="${root}record?table=${table?url}&amp;key=%23${id?c}"><#nested></a></#macro>
<#-- What follows the # is read by the grid's script, and never sent in a request line. -->
<#function rowsAt table key value><#return root + "rows?table=" + table?url + "#" + key?url + "=" + value?url></#function>
<#macro counts rows><#list rows as outcome, n>${n} ${outcome?replace("_", " ")}<#sep>, </#list></#macro>
<#macro pairs heading values>
  <#list values>
  <h3>${heading}</h3>
  <div class="scroller" tabindex="0" role="group" aria-label="${heading}" data-found="fields"><table class="fields"><tbody><#items as name, text><tr data-name="${name}"><th scope="row">${name}</th><td><@value text!false/></td></tr></#items></tbody></table></div>
  </#list>
</#macro>
