// Plays the simulator by commands on stdin, one a line, and answers each with a line. See driver.py.
#include <charconv>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <vector>

#include "judger/miracle/simulator.hpp"

using namespace judger::miracle;

static long allocations = 0;

// Not inlined, as g++ would then take them for a mismatched pair.
[[gnu::noinline]] void* operator new(std::size_t size) { return ++allocations, std::malloc(size); }
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }

#define CHECK(condition) \
    if (!(condition)) throw std::logic_error("failed: " #condition)

template <class Work>
static auto without_allocation(Work work) {
    const long before = allocations;
    auto result = work();
    CHECK(allocations == before);
    return result;
}

static Action read_action(std::istream& in) {
    char kind;
    int n[5] = {};
    in >> kind;
    for (int& number : n) in >> number;
    switch (kind) {
        case 's': return Action::summon(static_cast<Creature>(n[0]), n[1], {n[2], n[3]});
        case 'm': return Action::move(n[0], {n[1], n[2]});
        case 'a': return Action::attack(n[0], n[1]);
        case 'c': return Action::use(n[0], Pos(n[1], n[2]));
        case 'u': return Action::use(n[0], n[1]);
        case 'e': return Action::end_round();
        default: return Action::surrender();
    }
}

static char* write_action(char* out, Action action) {
    const auto put = [&](int number) { *out++ = ' ', out = std::to_chars(out, out + 6, number).ptr; };
    const Action::Kind kind = action.kind();
    *out++ = "smacueq"[kind];
    if (kind == Action::Summon) put(static_cast<int>(action.creature())), put(action.level());
    else if (kind != Action::EndRound) put(action.actor());
    if (kind == Action::Attack || kind == Action::UseOnUnit) put(action.target());
    else if (kind != Action::EndRound) put(action.position().x), put(action.position().y);
    *out++ = ',';
    return out;
}

// The masks hold the listed actions, and no others.
static void check_masks(const Simulator& game, const ActionList& actions) {
    std::vector<Action> masked;
    const int camp = game.camp();
    for (const Piece& unit : game.units(camp)) {
        if (!unit.ready) continue;
        for (int i = -1; i < game.units(1 - camp).size(); ++i) {
            const int target = i < 0 ? 1 - camp : game.units(1 - camp)[i].id;
            if (game.targets(unit) >> (i + 1) & 1) masked.push_back(Action::attack(unit.id, target));
        }
        for (const Pos pos : game.reach(unit)) masked.push_back(Action::move(unit.id, pos));
    }
    for (const Stock& stock : game.side(camp).stocks) {
        for (int level = 0; level <= 4; ++level) {
            for (const Pos pos : game.summon_cells(stock.type, level)) {
                masked.push_back(Action::summon(stock.type, level, pos));
            }
        }
    }
    for (const Pos pos : game.artifact_cells()) masked.push_back(Action::use(camp, pos));
    if (game.can_use_artifact() && game.side(camp).artifact == ArtifactType::SalamanderShield) {
        for (const Piece& unit : game.units(camp)) masked.push_back(Action::use(camp, unit.id));
    }
    masked.push_back(Action::end_round());
    CHECK(std::equal(masked.begin(), masked.end(), actions.begin(), actions.end()));
}

class Driver {
  public:
    std::string answer(const std::string& line) {
        const std::size_t space = std::min(line.find(' '), line.size());
        const std::string command = line.substr(0, space);
        if (command == "state") return game_.to_state();
        if (command == "legal") return legal();
        if (command == "follow") return follow();
        if (command == "scores") return scores();
        if (command == "load") return game_ = Simulator::from_state(line.substr(space)), "";
        words_.clear();
        words_.str(line.substr(space));
        if (command == "new") return start();
        const std::string code = apply(read_action(words_));
        return command == "try" ? "" : code;  // a recording does not say why an action was refused
    }

  private:
    Simulator game_;
    Random random_;
    detail::Ledger ledgers_[2];
    std::istringstream words_;

    std::string start() {
        Deck decks[2];
        const auto code = [&] {
            int number;
            return words_ >> number, number;
        };
        for (Deck& deck : decks) {
            deck.artifact = static_cast<ArtifactType>(code());
            for (Creature& creature : deck.creatures) creature = static_cast<Creature>(code());
        }
        std::uint64_t seed;
        game_ = words_ >> seed ? Simulator(decks[0], decks[1], seed) : Simulator(decks[0], decks[1]);
        ledgers_[0] = ledgers_[1] = {};
        return "";
    }

    std::string apply(Action action) {
        const Simulator before = game_;
        const Outcome outcome = without_allocation([&] { return game_.apply(action); });
        CHECK((game_ == before) == !outcome && (game_.hash() == before.hash()) == !outcome);
        CHECK(outcome.reason().empty() == bool(outcome));
        return outcome.code();
    }

    std::string legal() {
        const ActionList actions = without_allocation([&] { return game_.legal_actions(); });
        if (!game_.over()) {
            const Action drawn = without_allocation([&] { return game_.random_action(random_); });
            CHECK(std::find(actions.begin(), actions.end(), drawn) != actions.end());
        }
        static char text[ActionList::CAPACITY * 32];
        char* end = text;
        for (const Action action : actions) end = write_action(end, action);
        return {text, end};
    }

    // The acting camp, which has seen only the states of its own rounds, rebuilds the very same game.
    std::string follow() {
        const detail::StateMessage state(game_.to_state());
        ledgers_[game_.camp()].record(state.round, state.map, state.players);
        const Simulator rebuilt(state, ledgers_[game_.camp()]);
        CHECK(rebuilt == game_ && std::hash<Simulator>()(rebuilt) == game_.hash());
        check_masks(game_, game_.legal_actions());
        return "";
    }

    std::string scores() const {
        const auto text = [](int number) { return std::to_string(number); };
        return text(game_.score(0)) + " " + text(game_.score(1)) + " " + text(game_.winner());
    }
};

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    Driver driver;
    for (std::string line; std::getline(std::cin, line);) {
        try {
            std::cout << driver.answer(line) << '\n';
        } catch (const std::logic_error& error) {
            std::cout << error.what() << '\n';
        }
    }
}
