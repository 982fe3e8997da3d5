<#import "layout.ftlh" as ui>
<@ui.page>
<@ui.problem problem/>
<p class="quiet">Put that right and load this page again, or go to the <a href="${root}">overview</a>.</p>
</@ui.page>
