import { callout, html, page } from '@daa/report';

const REFUSALS = {
  unknown: 'That key is not one of this gateway’s.',
  client: 'That key can call the models, but it is not an admin key.',
};

export function signInPage(hasAdminKey: boolean, refusal?: keyof typeof REFUSALS): string {
  const form = html`<form method="post" action="sign-in">
    <p><label for="key">Admin key</label></p>
    <p>
      <input id="key" name="key" type="password" size="32" autocomplete="current-password" required autofocus />
      <button>Sign in</button>
    </p>
    <p class="note">It is the value of a key that has <code>"admin": true</code> under <code>gateway.keys</code>.</p>
  </form>`;
  const noAdmin = callout(
    'warning',
    'This gateway has no admin key.',
    html`Add <code>"admin": true</code> to a key under <code>gateway.keys</code>, and restart it.`,
  );
  return page('Sign in to the DAA gateway', [
    refusal && html`<div role="alert">${callout('bad', REFUSALS[refusal])}</div>`,
    hasAdminKey ? form : noAdmin,
  ]);
}
