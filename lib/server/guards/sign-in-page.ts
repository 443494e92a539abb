const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.6 system-ui, sans-serif; }
  body { margin: 0; min-height: 100vh; display: grid; place-items: center; }
  main { max-width: 32rem; margin: 1.5rem; padding: 2rem; border: 1px solid #8886; border-radius: 12px; }
  h1 { margin-top: 0; font-size: 1.4rem; }
  code { padding: 0.1em 0.35em; border-radius: 4px; background: #8882; font-size: 0.9em; overflow-wrap: anywhere; }`;

const WITH_CODE = `Open the link that <code>sluice serve</code> printed when it last started. It ends in <code>?code=…</code>,
  and signs this browser in. Then reload this page.`;

const WITH_PROXY = `At your team's address, <a href="/oauth2/sign_out?rd=/">sign in through its login</a>.`;

/** Complete in itself, since the dashboard's own files are behind the guards too. It repeats nothing of the request. */
export const signInPage = (nonce: string, hasCode: boolean): string => `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Sign in · Sluice</title>
    <link rel="icon" href="data:,">
    <style nonce="${nonce}">${STYLE}</style>
  </head>
  <body>
    <main>
      <h1>Sign in to Sluice</h1>
      <p>This browser is not signed in.</p>
      <p>${hasCode ? WITH_CODE : WITH_PROXY}</p>
      <p>A script sends <code>Authorization: Bearer TOKEN</code> instead.</p>
    </main>
  </body>
</html>
`;
