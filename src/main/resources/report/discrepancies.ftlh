<#macro examples discrepancy><#list discrepancy.examples><small><#items as example>${example}<#sep>; </#items></small></#list></#macro>
<#list report.discrepancies>
<section id="discrepancies">
  <h2>Open discrepancies</h2>
  <table>
    <#items as each><tr><th>${each.table}</th><td class="wide"><span class="bad">${each.summary}</span><@examples each/></td></tr></#items>
  </table>
</section>
</#list>
<#list report.exceptions>
<section id="exceptions">
  <h2>Accepted exceptions</h2>
  <table>
    <thead><tr><th class="wide">What was found</th><th>Why it may stand</th></tr></thead>
    <#items as each><tr><td>${each.discrepancy.summary}<@examples each.discrepancy/></td><td>${each.reason}<small>${each.by}, ${each.at}</small></td></tr></#items>
  </table>
</section>
</#list>
