<section id="verification">
  <h2>Verification</h2>
  <#list report.verifications as each>
  <#assign found = each.found>
  <article>
    <h3>${found.table} <span class="quiet">${plural(found.records, "record")} read back<#if found.percent lt 100> (a sample of ${found.percent}%)</#if>, ${each.at}</span></h3>
    <#if each.isStale()><p class="bad">The table has been written to, or changed in staging, since.</p></#if>
    <#if found.missing != 0>
    <p class="bad">${plural(found.missing, "record")} missing, such as <#list found.missingExamples as example>${example.which}<#sep>, </#list>.</p>
    </#if>
    <p class="fields"><#list found.fields?filter(field -> field.different == 0) as field><span title="${field.compared} compared">✓ ${field.name}</span> </#list></p>
    <#list found.fields?filter(field -> field.different != 0)>
    <table>
      <thead><tr><th>Field</th><th class="number">Different</th><th class="wide">Examples</th></tr></thead>
      <#items as field>
      <tr>
        <th>${field.name}</th><td class="number bad">${field.different} of ${field.compared}</td>
        <td><#list field.examples as example><div>${example.which}: meant <@value example.meant!false/>, found <@value example.found!false/></div></#list></td>
      </tr>
      </#items>
    </table>
    </#list>
    <#if found.linked != 0><p class="quiet">Linked to records that the destination had before: ${plural(found.linked, "row")}. Such records are only looked for and keep their own values; the source's were not sent.</p></#if>
    <#if found.kept != 0><p class="quiet">In ${plural(found.kept, "field")}, both sides had made a change, and it was decided to keep the destination's value.</p></#if>
    <#list found.notes as note><p class="quiet">${note}</p></#list>
  </article>
  <#else><p>No table has been read back.</p></#list>
</section>
