"""Makes random HCL expressions that mix Terraform's types wherever it converts or compares them.

In a form, `S` stands for a string, `N` a number, `B` a boolean, `P` any of those or null, `L` a list,
set or tuple, `M` a map or object, `A` anything, `K` a key, `I` an index and `T` a type.
"""

import random
import re

LEAVES = {
    "S": '"a"; "b"; ""; "1"; "true"; "a,b"; "Z z"; "10"; var.null_string; var.tags.a; var.pair[0]',
    "N": "0; 1; 2; 9; 10; -1; 1.5; 8080; var.null_number; var.pair[1]; var.weights.c",
    "B": "true; false; true; false; var.settings.b; var.null_bool",
    "L": """[]; []; ["b", "a", "b"]; [2, 1]; [1, "a"]; ["a"]; [true]; var.names; var.no_names;
        var.ports; var.zones; var.sizes; var.no_zones; var.mixed; var.pair; var.rules;
        var.no_rules; var.null_list; var.null_set; var.groups.b; var.rules[0].c""",
    "M": """{}; {}; { a = 1 }; { a = "x", b = 2 }; { b = true }; var.tags; var.no_tags; var.weights;
        var.groups; var.loose; var.untyped; var.settings; var.null_map; var.null_object;
        var.rules[1]""",
    "K": '"a"; "a"; "b"; "c"',
    "I": "0; 0; 1; 2",
    "T": "string; string; number; bool; any",
}

# These are known only while deploying. tests/expressions/deployed.tsv has their values.
DEPLOYED = ["vpc_id", "subnet_id", "bucket_id", "queue_arn", "topic_arn", "topic_name"]
DEPLOYED_SHARE = 0.05

FORMS = {
    "S": """"x${P}"; "${P}-${P}"; "%{ for v in L }${v},%{ endfor }"; "%{ if B }y%{ else }${P}%{ endif }";
        tostring(P); join("|", L); join("-", L, L); format("%s:%v", P, A); format("%q/%d", P, N);
        jsonencode(A); yamlencode(A); upper(P); trimprefix(S, S); replace(P, "a", P); substr(P, I, I);
        coalesce(S, P); (B ? S : P); base64encode(P); try(S, S); element(split(",", S), I);
        element(split("/", S), I)""",
    "N": """length(L); length(M); length(S); (N + P); (N * N); max(N, P); min(L...); sum(L); tonumber(P);
        index(L, P); (B ? N : N); -(N); floor(N); try(N, N)""",
    "B": """(A == A); (L == L); (M == M); (P == P); (L != []); (M == {}); (A != null); (N < P); !(B);
        (B && B); (B || B); contains(L, P); contains([A, A], A); can(A); alltrue([B, P]); anytrue(L);
        tobool(P); startswith(S, S); (L == tolist(L)); (M == tomap(M))""",
    "P": """null; (B ? P : P); (B ? P : null); coalesce(P, P); coalesce(null, P, P); lookup(M, K, P);
        lookup(M, K, null); element(L, I); L[I]; M[K]; M.a; one(L); try(P, P); try(L[I], P);
        try(M.b, P)""",
    "L": """[P]; [P, P]; [S, S]; [N, N, N]; [A, A]; [M, M]; [L, L]; tolist(L); tolist(L); toset(L); toset(L);
        toset([S, S]); (B ? L : L); (B ? L : L); (B ? L : []); (B ? null : L); concat(L, L);
        concat(tolist(L), tolist(L)); concat(L); distinct(L); compact(L); flatten(L); flatten([L, P, L]);
        reverse(L); sort(L); slice(L, 0, I); chunklist(L, I); keys(M); values(M); coalesce(L, L);
        coalescelist(L, L); setunion(L, L); setintersection(L, L); setsubtract(L, L); setproduct(L, L);
        matchkeys(L, L, L); split(",", S); range(I); formatlist("%s-%v", P, L); regexall("[a-z]", S);
        regexall("(a)|(b)", S); [for v in L : v]; [for k, v in L : k]; [for v in L : v if v != P];
        [for k, v in M : [k, v]]; [for v in L : (B ? v : P)]; L[*]; P[*]; M[*]; L[*].a; [M, M][*].a;
        try(L, L); jsondecode(jsonencode(L)); lookup(M, K, L); convert(L, list(T)); convert(L, set(T));
        convert(L, tuple([T, T]))""",
    "M": """{ a = P }; { a = P, b = P }; { a = A, c = A }; { a = L, b = L }; { b = M }; { (S) = P }; tomap(M);
        tomap(M); (B ? M : M); (B ? M : M); (B ? M : {}); (B ? null : M); merge(M, M); merge(M); merge(M, null);
        merge(tomap(M), tomap(M)); merge([M, M]...); zipmap(keys(M), values(M)); zipmap(["a", "b"], L);
        coalesce(M, M); transpose(M); { for v in L : v => P }; { for k, v in M : k => v };
        { for k, v in L : v => k... }; { for k, v in M : v => k }; try(M, M); jsondecode(jsonencode(M));
        convert(M, map(T)); convert(M, object({ a = T })); convert(M, object({ a = optional(T), b = optional(string, 1) }))""",
    "T": "list(T); set(T); map(T); object({ a = T })",
}

HOLE = re.compile(r'(?<![\w."])[SNBPLMAKIT](?![\w"])')


def choices(text: str) -> list[str]:
    return [choice.strip() for choice in text.split(";")]


def expression(rng: random.Random) -> str:
    """One expression, which is never a bare leaf."""
    form = rng.choice(choices(FORMS[rng.choice("SNBBPPLLLMM")]))
    return filled(rng, form, rng.choice([0, 1, 1, 2, 2, 3]))


def filled(rng: random.Random, form: str, depth: int) -> str:
    return HOLE.sub(lambda hole: of_kind(rng, hole[0], depth), form)


def of_kind(rng: random.Random, kind: str, depth: int) -> str:
    if kind == "A":
        return of_kind(rng, rng.choice("PLM"), depth)
    if kind in FORMS and depth > 0 and rng.random() < 0.6:
        form = rng.choice(choices(FORMS[kind]))
        return filled(rng, form, depth - 1)
    if kind == "P":
        return of_kind(rng, rng.choice("SSNB"), depth)
    if kind == "S" and rng.random() < DEPLOYED_SHARE:
        return f"local.{rng.choice(DEPLOYED)}"
    return rng.choice(choices(LEAVES[kind]))
