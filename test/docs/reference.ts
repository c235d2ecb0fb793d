import ts from "typescript";
import { markdownTable } from "./markdown";

const ENTRY = "constructs/index.ts";

/** Every exported class, function and options type, from their own declarations and comments. */
export function referencePage() {
  const options = ts.parseJsonConfigFileContent(
    ts.readConfigFile("tsconfig.json", ts.sys.readFile).config,
    ts.sys,
    ".",
  ).options;
  const program = ts.createProgram([ENTRY], options);
  const checker = program.getTypeChecker();
  const isOurs = (symbol: ts.Symbol) =>
    symbol.declarations?.some((node) => !node.getSourceFile().fileName.includes("node_modules"));
  const tag = (symbol: ts.Symbol, name: string) => symbol.getJsDocTags(checker).find((each) => each.name === name);
  const about = (symbol: ts.Symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));
  const code = (text: string) => `\`${text.replace(/readonly /g, "").replace(/\s+/g, " ")}\``;
  const signature = (node) =>
    `(${node.parameters.map((each) => `${each.name.getText()}${each.initializer ? "?" : ""}: ${each.type.getText()}`).join(", ")})`;
  const isPublic = (symbol) =>
    isOurs(symbol) &&
    !tag(symbol, "internal") &&
    symbol.valueDeclaration &&
    !(ts.getCombinedModifierFlags(symbol.valueDeclaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);

  function optionsTable(symbol: ts.Symbol) {
    const base = exported.find(({ name }) => name === symbol.name.replace(/Props$/, "Options") && name !== symbol.name);
    const inherited = base ? checker.getDeclaredTypeOfSymbol(base).getProperties() : [];
    const rows = checker
      .getDeclaredTypeOfSymbol(symbol)
      .getProperties()
      .filter((option) => isOurs(option) && !tag(option, "internal") && !inherited.includes(option))
      .map((option) => {
        const type = checker.typeToString(
          checker.getNonNullableType(checker.getTypeOfSymbol(option)),
          undefined,
          ts.TypeFormatFlags.NoTruncation,
        );
        const written = (option.valueDeclaration as ts.PropertySignature)?.type?.getText();
        const given = ts
          .displayPartsToString(tag(option, "default")?.text)
          .replace(/^("[^"]*"|\d+|true|false)$/, "`$1`");
        const fallback = option.flags & ts.SymbolFlags.Optional ? given || "none" : "required";
        return [
          code(option.name),
          code(written && !/typeof|\/\*/.test(written) ? written : type.replaceAll(" | undefined", "")),
          fallback,
          about(option),
        ];
      });
    return (
      (base ? `Everything in \`${base.name}\`, and:\n\n` : "") +
      markdownTable([["Option", "Type", "Default", "Meaning"], ...rows])
    );
  }

  function membersTable(symbol: ts.Symbol) {
    const declaration = symbol.valueDeclaration as ts.ClassDeclaration;
    const statics = checker.getTypeOfSymbol(symbol).getProperties();
    const members = [...statics, ...checker.getDeclaredTypeOfSymbol(symbol).getProperties()].filter(isPublic);
    const rows = members
      .filter(({ valueDeclaration }) => !(ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.Override))
      .map((member) => {
        const node = member.valueDeclaration as ts.MethodDeclaration;
        const name =
          (statics.includes(member) ? `${symbol.name}.` : "") + member.name + (node.questionToken ? "?" : "");
        return [
          code(`${name}${ts.isMethodDeclaration(node) ? signature(node) : ""}: ${node.type?.getText()}`),
          about(member),
        ];
      });
    const constructor = declaration.members.find(ts.isConstructorDeclaration);
    return markdownTable([
      ["Member", "Meaning"],
      ...(constructor ? [[code(`new ${symbol.name}${signature(constructor)}`), ""]] : []),
      ...rows,
    ]);
  }

  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(ENTRY)))
    .map((symbol) => checker.getAliasedSymbol(symbol))
    .sort((one, other) => one.name.localeCompare(other.name, "en"));
  const sections = exported.map((symbol) => {
    const node = symbol.declarations[0];
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const body = ts.isClassDeclaration(node)
      ? membersTable(symbol)
      : ts.isFunctionDeclaration(node)
        ? code(symbol.name + signature(node))
        : ts.isTypeAliasDeclaration(node) && type.isUnion()
          ? code(node.type.getText())
          : optionsTable(symbol);
    return [`## ${symbol.name}`, about(symbol), body].filter(Boolean).join("\n\n");
  });

  return `# Reference

Every export of the library, with each option and its default. \`npm run docs\` writes this page from the source.

For a setting that is not here, each construct has its provider resource as \`resource\`. Synthesis does not check what is
set that way; the [review](review.md) does.

\`\`\`ts
hub.resource.status = "SendDisabled";
\`\`\`

${sections.join("\n\n")}
`;
}
