package hunts

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// mishaps are tests that go wrong in other ways than the plain ones.
var mishaps = map[string]func(*shop){
	"fail":        func(*shop) { log.Fatal("FAIL: as ever") },
	"flaky":       failAfterFirstRun,
	"hang":        hangOnShortPage,
	"child":       holdConnection,
	"own_tables":  listInOwnTables,
	"unchecked":   importUnchecked,
	"rename":      renameAfterRead,
	"withdraw":    withdrawAfterDeposit,
	"restock":     restockAfterCheck,
	"add_to_list": addToList,
	"add_to_set":  addToSet,
	"environment": func(*shop) { check(os.WriteFile("environment", fmt.Appendln(nil, os.Environ()), 0o600)) },
}

func failAfterFirstRun(*shop) {
	must(os.OpenFile("has-run", os.O_CREATE|os.O_EXCL, 0o600)).Close()
}

// hangOnShortPage starts a child, and waits for it for ever. It does so only once, to keep the hunt short.
func hangOnShortPage(s *shop) {
	s.put("orders", item{"customer": text("An"), "id": number(1)})
	s.put("orders", item{"customer": text("An"), "id": number(2)})
	if len(must(s.db.Query(s.ctx, ordersOf("An"))).Items) == 2 {
		return
	}
	must(os.OpenFile("has-hung", os.O_CREATE|os.O_EXCL, 0o600)).Close()
	check(exec.Command("shop", "child").Run())
}

// holdConnection lets the test see when this process ends.
func holdConnection(*shop) {
	must(io.Copy(io.Discard, must(net.Dial("tcp", os.Getenv("SHOP_WITNESS")))))
}

// listInOwnTables makes tables with one key, of which one has a new name in each run. Two reads stop early.
func listInOwnTables(s *shop) {
	for _, table := range []string{fmt.Sprint("scratch", os.Getpid()), "authors", "books", "shelves", "loans"} {
		must(s.db.CreateTable(s.ctx, &dynamodb.CreateTableInput{
			TableName: &table, BillingMode: types.BillingModePayPerRequest,
			KeySchema:            []types.KeySchemaElement{{AttributeName: new("id"), KeyType: types.KeyTypeHash}},
			AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("id"), AttributeType: "S"}},
		}))
		s.put(table, key("a"))
		s.put(table, key("b"))
		count := 0
		for pages := dynamodb.NewScanPaginator(s.db, &dynamodb.ScanInput{TableName: &table}); pages.HasMorePages(); {
			if count += len(must(pages.NextPage(s.ctx)).Items); table == "books" || table == "loans" {
				break
			}
		}
		expect(count, 2)
	}
}

// renameAfterRead loses an update, though a set-up with two names would send just the same.
func renameAfterRead(s *shop) {
	s.put("accounts", item{"id": text("renamed"), "owner": text("Lan"), "city": text("Hue")})
	account := s.get("accounts", "renamed")
	account["owner"] = text("Mai")
	s.put("accounts", account)
}

// withdrawAfterDeposit loses an update, though a set-up with two balances would send just the same.
func withdrawAfterDeposit(s *shop) {
	s.put("accounts", item{"id": text("spender"), "balance": number(0)})
	check(s.update("accounts", "spender", "SET balance = :n", "", item{":n": number(9)}))
	balance := numberOf(s.get("accounts", "spender")["balance"])
	s.put("accounts", item{"id": text("spender"), "balance": number(balance - 2)})
}

// restockAfterCheck loses an update, after a read that only checks the set-up.
func restockAfterCheck(s *shop) {
	s.put("products", item{"id": text("oil"), "stock": number(1)})
	expect(numberOf(s.get("products", "oil")["stock"]), 1)
	stock := numberOf(s.get("products", "oil")["stock"])
	check(s.update("products", "oil", "SET stock = :n", "", item{":n": number(stock + 5)}))
}

func addToList(s *shop) {
	s.put("accounts", item{"id": text("buyer"), "basket": &types.AttributeValueMemberL{}})
	basket := s.get("accounts", "buyer")["basket"].(*types.AttributeValueMemberL)
	basket.Value = append(basket.Value, text("tea"))
	check(s.update("accounts", "buyer", "SET basket = :all", "", item{":all": basket}))
}

func addToSet(s *shop) {
	s.put("accounts", item{"id": text("member"), "clubs": &types.AttributeValueMemberSS{Value: []string{"chess"}}})
	account := s.get("accounts", "member")
	clubs := account["clubs"].(*types.AttributeValueMemberSS)
	clubs.Value = append(clubs.Value, "tennis")
	s.put("accounts", account)
}

// importUnchecked never looks at what it has written, so it passes whatever is lost.
func importUnchecked(s *shop) {
	must(s.db.BatchWriteItem(s.ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{
		"products": {{PutRequest: &types.PutRequest{Item: key("a")}}, {PutRequest: &types.PutRequest{Item: key("b")}}},
	}}))
}
