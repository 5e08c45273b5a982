#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/split.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

/// Each group is some characters, and then the ASCII that Lucene folds every one of them to.
// clang-format off
constexpr std::string_view folding_groups =
    "⁽₍❨❪（( ⸨(( ⁾₎❩❫）) ⸩)) ．. ！! ‼!! ⁉!? «»“”„″‶❝❞❮❯＂\" ＃# ＄$ ⁒％% ＆& ‘’‚‛′‵‹›❛❜＇' ⁎＊* ⁺₊＋+ "
    "，, ‐‑‒–—⁻₋－- ⁄／/ ⁰₀⓪⓿０0 ⑴(1) ¹₁①⓵❶➀➊１1 ⒈1. ⑽(10) ⑩⓾❿➉➓10 ⒑10. ⑾(11) ⑪⓫11 ⒒11. ⑿(12) "
    "⑫⓬12 ⒓12. ⒀(13) ⑬⓭13 ⒔13. ⒁(14) ⑭⓮14 ⒕14. ⒂(15) ⑮⓯15 ⒖15. ⒃(16) ⑯⓰16 ⒗16. ⒄(17) ⑰⓱17 "
    "⒘17. ⒅(18) ⑱⓲18 ⒙18. ⒆(19) ⑲⓳19 ⒚19. ⑵(2) ²₂②⓶❷➁➋２2 ⒉2. ⒇(20) ⑳⓴20 ⒛20. ⑶(3) ³₃③⓷❸➂➌３3 "
    "⒊3. ⑷(4) ⁴₄④⓸❹➃➍４4 ⒋4. ⑸(5) ⁵₅⑤⓹❺➄➎５5 ⒌5. ⑹(6) ⁶₆⑥⓺❻➅➏６6 ⒍6. ⑺(7) ⁷₇⑦⓻❼➆➐７7 ⒎7. ⑻(8) "
    "⁸₈⑧⓼❽➇➑８8 ⒏8. ⑼(9) ⁹₉⑨⓽❾➈➒９9 ⒐9. ：: ⁏；; ❬❰＜< ⁼₌＝= ❭❱＞> ？? ⁈?! ⁇?? ＠@ ⁅❲［[ ＼\\ ⁆❳］] ‸＾^ "
    "＿_ ⒜(a) ÀÁÂÃÄÅĀĂĄƏǍǞǠǺȀȂȦȺᴀḀẠẢẤẦẨẪẬẮẰẲẴẶⒶＡA àáâãäåāăąǎǟǡǻȁȃȧɐəɚᶏᶕḁẚạảấầẩẫậắằẳẵặₐₔⓐⱥⱯａa "
    "ꜲAA ꜳaa ÆǢǼᴁAE æǣǽᴂae ꜴAO ꜵao ꜶAU ꜷau ꜸꜺAV ꜹꜻav ꜼAY ꜽay ⒝(b) ƁƂɃʙᴃḂḄḆⒷＢB ƀƃɓᵬᶀḃḅḇⓑｂb "
    "⒞(c) ÇĆĈĊČƇȻʗᴄḈⒸＣC çćĉċčƈȼɕḉↄⓒꜾꜿｃc ⒟(d) ÐĎĐƉƊƋᴅᴆḊḌḎḐḒⒹꝹＤD ðďđƌȡɖɗᵭᶁᶑḋḍḏḑḓⓓꝺｄd ȸdb ǄǱDZ "
    "ǅǲDz ǆǳʣʥdz ⒠(e) ÈÉÊËĒĔĖĘĚƎƐȄȆȨɆᴇḔḖḘḚḜẸẺẼẾỀỂỄỆⒺⱻＥE "
    "èéêëēĕėęěǝȅȇȩɇɘɛɜɝɞʚᴈᶒᶓᶔḕḗḙḛḝẹẻẽếềểễệₑⓔⱸｅe ⒡(f) ƑḞⒻꜰꝻꟻＦF ƒᵮᶂḟẛⓕꝼｆf ﬀff ﬃffi ﬄffl ﬁfi "
    "ﬂfl ⒢(g) ĜĞĠĢƓǤǥǦǧǴɢʛḠⒼꝽꝾＧG ĝğġģǵɠɡᵷᵹᶃḡⓖꝿｇg ⒣(h) ĤĦȞʜḢḤḦḨḪⒽⱧⱵＨH ĥħȟɥɦʮʯḣḥḧḩḫẖⓗⱨⱶｈh ǶHV "
    "ƕhv ⒤(i) ÌÍÎÏĨĪĬĮİƖƗǏȈȊɪᵻḬḮỈỊⒾꟾＩI ìíîïĩīĭįıǐȉȋɨᴉᵢᵼᶖḭḯỉịⁱⓘｉi ĲIJ ĳij ⒥(j) ĴɈᴊⒿＪJ "
    "ĵǰȷɉɟʄʝⓙⱼｊj ⒦(k) ĶƘǨᴋḰḲḴⓀⱩꝀꝂꝄＫK ķƙǩʞᶄḱḳḵⓚⱪꝁꝃꝅｋk ⒧(l) ĹĻĽĿŁȽʟᴌḶḸḺḼⓁⱠⱢꝆꝈꞀＬL "
    "ĺļľŀłƚȴɫɬɭᶅḷḹḻḽⓛⱡꝇꝉꞁｌl ǇLJ ǈLj ǉlj ỺLL ỻll ʪls ʫlz ⒨(m) ƜᴍḾṀṂⓂⱮꟽꟿＭM ɯɰɱᵯᶆḿṁṃⓜｍm ⒩(n) "
    "ÑŃŅŇŊƝǸȠɴᴎṄṆṈṊⓃＮN ñńņňŉŋƞǹȵɲɳᵰᶇṅṇṉṋⁿⓝｎn ǊNJ ǋNj ǌnj ⒪(o) "
    "ÒÓÔÕÖØŌŎŐƆƟƠǑǪǬǾȌȎȪȬȮȰᴏᴐṌṎṐṒỌỎỐỒỔỖỘỚỜỞỠỢⓄꝊꝌＯO "
    "òóôõöøōŏőơǒǫǭǿȍȏȫȭȯȱɔɵᴖᴗᶗṍṏṑṓọỏốồổỗộớờởỡợₒⓞⱺꝋꝍｏo ŒɶOE œᴔoe ꝎOO ꝏoo ȢᴕOU ȣou ⒫(p) "
    "ƤᴘṔṖⓅⱣꝐꝒꝔＰP ƥᵱᵽᶈṕṗⓟꝑꝓꝕꟼｐp ⒬(q) ɊⓆꝖꝘＱQ ĸɋʠⓠꝗꝙｑq ȹqp ⒭(r) ŔŖŘȐȒɌʀʁᴙᴚṘṚṜṞⓇⱤꝚꞂＲR "
    "ŕŗřȑȓɍɼɽɾɿᵣᵲᵳᶉṙṛṝṟⓡꝛꞃｒr ⒮(s) ŚŜŞŠȘṠṢṤṦṨⓈꜱꞅＳS śŝşšſșȿʂᵴᶊṡṣṥṧṩẜẝⓢꞄｓs ẞSS ßss ﬆst ⒯(t) "
    "ŢŤŦƬƮȚȾᴛṪṬṮṰⓉꞆＴT ţťŧƫƭțȶʇʈᵵṫṭṯṱẗⓣⱦｔt ʨtc ÞꝦTH þᵺꝧth ʦts ꜨTZ ꜩtz ⒰(u) "
    "ÙÚÛÜŨŪŬŮŰŲƯǓǕǗǙǛȔȖɄᴜᵾṲṴṶṸṺỤỦỨỪỬỮỰⓊＵU ùúûüũūŭůűųưǔǖǘǚǜȕȗʉᵤᶙṳṵṷṹṻụủứừửữựⓤｕu ᵫue ⒱(v) "
    "ƲɅᴠṼṾỼⓋꝞꝨＶV ʋʌᵥᶌṽṿⓥⱱⱴꝟｖv ꝠVY ꝡvy ⒲(w) ŴǷᴡẀẂẄẆẈⓌⱲＷW ŵƿʍẁẃẅẇẉẘⓦⱳｗw ⒳(x) ẊẌⓍＸX ᶍẋẍₓⓧｘx "
    "⒴(y) ÝŶŸƳȲɎʏẎỲỴỶỸỾⓎＹY ýÿŷƴȳɏʎẏẙỳỵỷỹỿⓨｙy ⒵(z) ŹŻŽƵȜȤᴢẐẒẔⓏⱫꝢＺZ źżžƶȝȥɀʐʑᵶᶎẑẓẕⓩⱬꝣｚz ❴｛{ "
    "❵｝} ⁓～~";
// clang-format on

using folding_map = absl::flat_hash_map<char32_t, std::string_view>;

const folding_map& foldings() {
  static const folding_map map = [] {
    folding_map made;
    for (std::string_view rest = folding_groups; !rest.empty();) {
      const std::string_view group = take_until(' ', rest);
      std::size_t ascii = group.size();
      while (is_ascii(group.substr(ascii - 1)))
        --ascii;
      for (std::size_t offset = 0; offset < ascii;)
        made.emplace(next_code_point(group, offset), group.substr(ascii));
    }
    return made;
  }();
  return map;
}

/// False if nothing changes. `folded` is scratch space.
bool fold(token_list& list, token& each, std::string& folded) {
  const std::string_view term = list.term(each);
  if (is_ascii(term))
    return false;
  const folding_map& map = foldings();
  folded.clear();
  for (std::size_t start = 0, end = 0; start < term.size(); start = end) {
    const auto found = map.find(next_code_point(term, end));
    folded += found == map.end() ? term.substr(start, end - start) : found->second;
  }
  const bool changes = folded != term;
  set_term(list, each, folded);
  return changes;
}

void fold_all(token_list& list) {
  std::string folded;
  for (token& each : list.tokens)
    fold(list, each, folded);
}

void fold_beside_originals(token_list& list) {
  token_writer out{list};
  std::string folded;
  for (const token& each : out.input())
    if (fold(list, out.add(each), folded))
      out.add(each);
}

}  // namespace

token_filter make_ascii_folding_filter(const stage_definition& definition) {
  if (definition.options.boolean("preserve_original", false))
    return {{.growth = 3, .weight = 2, .normalizes = true}, fold_beside_originals, fold_all};
  return {{.growth = 2, .normalizes = true}, fold_all};
}

}  // namespace troupe
