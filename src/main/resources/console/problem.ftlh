<#import "layout.ftlh" as ui>
<@ui.page>
<section class="notice bad" role="alert"><p class="value">${problem}</p></section>
<p class="quiet">Put that right, and load this page again.</p>
</@ui.page>
