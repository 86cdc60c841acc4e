package symbols

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
	"mcp-review/internal/testkit/gitrepo"
)

func indexOf(t *testing.T, files map[string]string) *Index {
	t.Helper()
	git := gitrepo.New(t)
	head := git.Commit("Add files", files)
	repo, err := snapshot.Open(git.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() })
	snap, err := repo.Snapshot(t.Context(), snapshot.Range{Head: snapshot.ID(head)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return New(snap, syntax.NewCache())
}

// Each file has its content and the files that it imports. Namesakes and mentions in comments must not count.
var importCases = map[string]map[string][2]string{
	"go": {
		"go.mod":                     {"module example.test/shop // root\n"},
		"shop.go":                    {"package shop\n"},
		"price/a.go":                 {"package price\n"},
		"price/b.go":                 {"package price\n"},
		"price/a_test.go":            {"package price_test\nimport \"example.test/shop/price\"\n", "price/a.go price/b.go"},
		"old/price/a.go":             {"package price\n// import \"example.test/shop/price\"\n"},
		"tools/go.mod":               {"module \"example.test/tools/v2\"\n"},
		"tools/gen/gen.go":           {"package gen\nimport (\n\t\"fmt\"\n\ts \"example.test/shop\"\n)\n", "shop.go"},
		"cmd/main.go":                {"package main\nimport _ \"example.test/tools/v2/gen\"\nimport \"other.test/lib\"\n", "tools/gen/gen.go vendor/other.test/lib/a.go"},
		"vendor/other.test/lib/a.go": {"package lib\n"},
	},
	"python": {
		"src/shop/__init__.py":     {"from .cart import Cart\n", "src/shop/cart.py"},
		"src/shop/cart.py":         {"import json\nfrom . import (\n    price,\n)\n", "src/shop/__init__.py src/shop/price.py"},
		"src/shop/price.py":        {"# import cart\n"},
		"src/shop/json.py":         {""},
		"src/shop/tax/__init__.py": {"from ..price import round\n", "src/shop/price.py"},
		"tests/helper.py":          {"import shop.tax as t\n", "src/shop/tax/__init__.py"},
		"tests/test_cart.py":       {"import helper\nfrom shop.cart import *\n", "tests/helper.py src/shop/cart.py"},
		"examples/demo/json.py":    {""},
		"examples/demo/dynamic.py": {"importlib.import_module('shop.price')\n", "src/shop/price.py"},
	},
	"javascript": {
		"tsconfig.base.json":       {`{/* shared */ "compilerOptions": {"baseUrl": ".", "paths": {"@lib/*": ["lib/*"], "money": ["lib/price.ts"],},},}`},
		"app/tsconfig.json":        {`{"extends": "../tsconfig.base"}`},
		"app/package.json":         {`{"name": "app", "imports": {"#db": {"node": "./src/store.js"}}}`},
		"lib/price.ts":             {"// import './tax'\n"},
		"lib/tax/index.ts":         {"export * from '../price.js'\n", "lib/price.ts"},
		"lib/tax/rate.ts":          {"import x from '.'\n", "lib/tax/index.ts"},
		"app/src/store.js":         {"const t = require('@lib/tax'); require('price')\n", "lib/tax/index.ts"},
		"app/src/a.tsx":            {"import m from 'money'\nimport db from '#db'\nimport('lib/tax/rate')\n", "lib/price.ts app/src/store.js lib/tax/rate.ts"},
		"app/src/B.vue":            {"<script>\nimport ui from '@shop/ui'\nimport a from '@/a'\nimport x from '@shop/ui/extra'\n</script>\n", "packages/ui/src/main.ts app/src/a.tsx packages/ui/src/more.ts"},
		"packages/ui/package.json": {`{"name": "@shop/ui", "exports": {".": {"import": "./dist/main.js"}, "./extra": "./dist/more.js"}}`},
		"packages/ui/src/main.ts":  {""},
		"packages/ui/src/more.ts":  {""},
	},
	"c": {
		"include/shop/price.h": {"#include <stdio.h>\n"},
		"src/cart.h":           {"#include <shop/price.h>\n", "include/shop/price.h"},
		"src/cart.cc":          {"#ifdef X\n#  include \"cart.h\"\n#endif\n", "src/cart.h"},
		"win/cart.h":           {"// #include \"../src/cart.h\"\n"},
		"win/a.c":              {"#include \"cart.h\"\n#include \"../src/cart.h\"\n", "win/cart.h src/cart.h"},
	},
	"rust": {
		"core/Cargo.toml":          {"[package]\nname = \"shop-core\"\n"},
		"core/src/lib.rs":          {"pub mod cart;\npub mod time;\n", "core/src/cart/mod.rs core/src/time.rs"},
		"core/src/time.rs":         {"use std::time::Duration;\nmod tests {\n use super::*;\n}\n"},
		"core/src/cart/mod.rs":     {"mod line;\nfn f() { crate::time::now(); }\n", "core/src/cart/line.rs core/src/time.rs"},
		"core/src/cart/line.rs":    {"use super::Cart;\nuse crate::{\n time::{self, Now},\n Error,\n};\n", "core/src/cart/mod.rs core/src/time.rs core/src/lib.rs"},
		"core/tests/cart.rs":       {"mod common;\nuse shop_core::cart::line::Line;\n", "core/tests/common/mod.rs core/src/cart/line.rs"},
		"core/tests/common/mod.rs": {"use std::time;\n"},
	},
	"java": {
		"src/shop/price/Price.java": {"package shop.price;\npublic class Price {}\n"},
		"src/shop/price/Tax.java":   {"package shop.price;\nclass Tax { Price p; }\n", "src/shop/price/Price.java"},
		"src/old/Price.java":        {"package old;\n// Tax\npublic class Price {}\n"},
		"src/shop/A.java":           {"package shop;\nimport static shop.price.Price.round;\nclass A {}\n", "src/shop/price/Price.java"},
		"src/shop/B.java":           {"package shop;\nimport shop.price.*;\nimport old.Price;\nclass B { Price p; Tax t; }\n", "src/old/Price.java src/shop/price/Tax.java"},
		"src/shop/C.java":           {"package shop;\nclass C { old.Price p; }\n", "src/old/Price.java"},
	},
	"csharp": {
		"Shop/Price.cs":        {"namespace Shop.Pricing;\npublic class Price {}\n"},
		"Old/Price.cs":         {"namespace Old {\npublic class Price {}\n}\n"},
		"Shop/Cart.cs":         {"using Shop.Pricing;\nnamespace Shop;\nclass Cart { Price p; }\n", "Shop/Price.cs"},
		"Shop/Inner.cs":        {"using Shop.Pricing;\nnamespace Shop.Deep;\nclass Inner { Cart c; }\n", "Shop/Cart.cs"},
		"Shop/KeyAttribute.cs": {"namespace Shop;\nclass KeyAttribute {}\n"},
		"Shop/Order.cs":        {"namespace Shop.Deep;\n[Key]\nclass Order { Pricing.Price p; }\n", "Shop/KeyAttribute.cs Shop/Price.cs"},
		"Shop/Broken.cs":       {"namespace Shop\n{\nclass Broken {\n#if A\nvoid F(Cart c) {\n#else\nvoid F() { if (a) {\n#endif\n", "Shop/Cart.cs"},
		"App/GlobalUsings.cs":  {"global using Old;\n"},
		"App/Ui/Page.cs":       {"namespace App;\nclass Page { Price p; }\n", "Old/Price.cs"},
	},
	"ruby": {
		"lib/shop.rb":         {"require 'json'\nrequire_relative 'shop/cart'\nautoload :Price, \"shop/price\"\n", "lib/shop/cart.rb lib/shop/price.rb"},
		"lib/shop/cart.rb":    {"# require 'shop'\n"},
		"lib/shop/price.rb":   {"require_relative '../shop.rb'\n", "lib/shop.rb"},
		"guides/book/epub.rb": {""},
		"guides/book/make.rb": {"require 'book/epub'\n", "guides/book/epub.rb"},
		"lib/shop/json.rb":    {""},
	},
	"php": {
		"src/Pricing/Price.php": {"<?php\nnamespace Shop\\Pricing;\nclass Price {}\n"},
		"src/Pricing/Tax.php":   {"<?php\nnamespace Shop\\Pricing;\nclass Tax extends Price {}\n", "src/Pricing/Price.php"},
		"src/Order.php":         {"<?php\nnamespace Shop;\nclass Order { use Pricing\\Tax; }\n", "src/Pricing/Tax.php"},
		"app/Page.php":          {"<?php\nnamespace App;\nuse Shop\\Pricing;\nnew Pricing\\Tax();\n", "src/Pricing/Tax.php"},
		"src/Old/Price.php":     {"<?php namespace Old;\nclass Price {}\n"},
		"src/Cart.php":          {"<?php\nnamespace Shop;\nuse Shop\\Pricing\\{Price as P, Tax};\nclass Cart {}\n", "src/Pricing/Price.php src/Pricing/Tax.php"},
		"index.php":             {"<?php\nrequire __DIR__ . '/src/Cart.php';\nnew \\Old\\Price();\n", "src/Cart.php src/Old/Price.php"},
	},
}

func TestImportsAndImporters(t *testing.T) {
	for name, files := range importCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			contents, importers := map[string]string{}, map[string][]string{}
			for _, file := range slices.Sorted(maps.Keys(files)) {
				contents[file] = files[file][0]
				for target := range strings.FieldsSeq(files[file][1]) {
					importers[target] = append(importers[target], file)
				}
			}
			x := indexOf(t, contents)
			for file, c := range files {
				if got := strings.Join(x.Imports(file), " "); got != c[1] {
					t.Errorf("%s imports %q, want %q", file, got, c[1])
				}
				if syntax.LanguageOf(file) == nil {
					continue
				}
				results, err := x.Importers(t.Context(), file, func(string) bool { return true })
				if err != nil {
					t.Fatal(err)
				}
				var got []string
				for match := range results.Matches {
					got = append(got, match.Text.Path)
				}
				if slices.Sort(got); !slices.Equal(got, importers[file]) {
					t.Errorf("%s is imported by %q, want %q", file, got, importers[file])
				}
			}
		})
	}
}

func TestTestsByName(t *testing.T) {
	cases := map[string]string{
		"cart/cart.go":                        "cart/cart_test.go cart/cart_add_test.go",
		"src/shop/cart.py":                    "tests/shop/test_cart.py",
		"src/shop/tax/__init__.py":            "tests/test_tax.py",
		"web/line-item/index.ts":              "web/line-item/__tests__/index.spec.ts",
		"web/Cart.tsx":                        "web/Cart.test.tsx",
		"a/src/main/java/x/LineItem.java":     "a/src/test/java/x/LineItemTest.java",
		"Shop/Cart.cs":                        "Shop.Tests/CartTests.cs",
		"lib/shop/cart.rb":                    "spec/shop/cart_spec.rb",
		"src/Cart.php":                        "tests/CartTest.php",
		"src/timer.c":                         "test/test-timer.c test/test-timer-again.c",
		"src/cart.rs":                         "tests/cart.rs",
		"src/car.py":                          "",
		"other/cart_test.go":                  "",
		"tests/admin/test_cart.py":            "",
		"b/src/test/java/y/LineItemTest.java": "",
	}
	files := map[string]string{"web/__tests__/Cart.tsx": "", "web/__tests__/fixtures/Cart.test.tsx": ""}
	for file, tests := range cases {
		for name := range strings.FieldsSeq(file + " " + tests) {
			files[name] = ""
		}
	}
	x := indexOf(t, files)
	for file, want := range cases {
		if got := strings.Join(x.Tests(file), " "); got != want {
			t.Errorf("tests of %s: %q, want %q", file, got, want)
		}
	}
}
