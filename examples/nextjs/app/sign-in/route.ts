export function GET(request: Request) {
  const name = encodeURIComponent(new URL(request.url).searchParams.get("as") ?? "ana");
  const headers = { "set-cookie": `user=${name}; Path=/; HttpOnly; SameSite=Lax`, location: "/" };
  return new Response(null, { status: 303, headers });
}
