// Connects a C# game to balance-sim, as a worker or through two files.
//
// balance-sim run external.toml -- dotnet Game.dll
// balance-sim run external.toml -- dotnet Game.dll "{{requests}}" "{{replies}}"
using System;
using System.IO;
using System.Security.Cryptography;
using System.Text.Json.Nodes;

bool files = args.Length >= 2;
using var requests = new StreamReader(files ? File.OpenRead(args[^2]) : Console.OpenStandardInput());
using var replies = new StreamWriter(files ? new FileStream(args[^1], FileMode.CreateNew) : Console.OpenStandardOutput());
while (requests.ReadLine() is string line)
{
    JsonNode request = JsonNode.Parse(line)!;
    JsonObject reply = Play((long)request["seed"]!, request["params"]!);
    reply["seed"] = (long)request["seed"]!;
    replies.WriteLine(reply.ToJsonString());
    replies.Flush();
}

// Plays one match and returns its metrics. Replace the body with a call to your game.
static JsonObject Play(long seed, JsonNode parameters)
{
    // Random gives related numbers for neighbouring seeds, so the seed is hashed first.
    var random = new Random(BitConverter.ToInt32(SHA256.HashData(BitConverter.GetBytes(seed))));
    double damage = 0;
    for (int hit = 0; hit < 10; hit++) damage += Math.Max(0, random.Next(1, 11) - (double)parameters["armour"]!);
    return new JsonObject { ["damage"] = damage, ["win"] = damage < 40 };
}
