<#import "layout.ftlh" as ui>
<@ui.page>
<p>${form.description}</p>
<form class="options" data-command='["${form.name}"]' data-shows-command>
  <#list form.inputs as input>
  <#assign id = "input-" + input?index?c>
  <div>
    <#if !input.label?has_content><label class="check"><input type="checkbox" name="${input.option}" aria-describedby="${id}"> <code>${input.option}</code></label>
    <#else>
    <label><span><#if input.option?has_content><code>${input.option}</code> </#if>${input.label}</span>
      <#if input.choices?has_content><select name="${input.option}" aria-describedby="${id}"><option value=""></option><#list input.choices as choice><option>${choice}</option></#list></select>
      <#elseif input.takesMany><textarea name="${input.option}" rows="2" placeholder="One on each line" aria-describedby="${id}" spellcheck="false"></textarea>
      <#else><input name="${input.option}" aria-describedby="${id}" spellcheck="false"<#if input.isRequired()> required</#if>></#if>
    </label>
    </#if>
    <p class="quiet" id="${id}">${input.description}</p>
  </div>
  </#list>
  <p class="actions"><button class="primary">Go on</button><span class="quiet">A command that writes rows shows what it would do, and asks first.</span></p>
</form>
</@ui.page>
