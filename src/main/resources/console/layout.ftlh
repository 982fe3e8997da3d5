<#-- The frame of every screen, and the pieces that screens share. A live screen loads itself again from time to time. -->
<#macro page live=false>
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: ${project}</title>
<link rel="stylesheet" href="${root}console.css">
<script src="${root}console.js" defer></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header>
  <p class="kicker">Layover</p>
  <p class="project">${project}</p>
  <nav aria-label="Screens">
    <#list {"": "Overview", "errors": "Errors", "record": "Record", "runs": "Runs"} as path, name>
    <a href="${root}${path}"<#if name?lower_case?starts_with(screen)> aria-current="page"</#if>>${name}</a>
    </#list>
  </nav>
</header>
<p id="offline" role="alert" hidden>The console does not answer, so this page may be out of date. Start it again with <code>layover serve</code>, and open the new URL.</p>
<main id="main"<#if live> data-live</#if>>
  <div class="heading"><h1>${title}</h1><#if command?has_content><code class="command">layover ${command}</code></#if></div>
  <#nested>
</main>
</body>
</html>
</#macro>
<#function plural n word><#return n?string(",##0") + " " + word + (n == 1)?then("", "s")></#function>
<#function tone state><#return state?replace(" ", "-")></#function>
<#macro badge state><span class="badge ${tone(state)}">${state}</span></#macro>
<#macro value text=false><#if text?is_string><span class="value">${text}</span><#else><i class="quiet">null</i></#if></#macro>
<#macro rowLink table id><a href="${root}record?table=${table?url}&amp;key=%23${id?c}"><#nested></a></#macro>
<#macro counts rows><#list rows as outcome, n>${n} ${outcome?replace("_", " ")}<#sep>, </#list></#macro>
